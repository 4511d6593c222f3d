-- Keeps each frame's analysis, so that it is verified once however often Wireshark asks.

local import = ...
if type(import) ~= "function" then return end

local Analysis, findings, frames = import("analysis"), import("findings"), import("frames")

local Capture = {}
Capture.__index = Capture

function Capture.new(keys, on_network)
  local self = setmetatable({ keys = keys, on_network = on_network }, Capture)
  self:forget()
  return self
end

-- `order` has the frames' findings as they came. `places` maps a frame's number to its place there,
-- and `guessed` is by place.
function Capture:forget()
  self.analysis = Analysis.new(self.keys, self.on_network)
  self.hops = self.analysis.paths.hops
  self.order, self.count, self.places, self.guessed = {}, 0, {}, {}
end

function Capture:add(parsed, number, time, cut)
  parsed.number, parsed.time, parsed.cut = number, time, cut
  local place, frame, packed = self.count + 1, self.analysis:add(parsed)
  self.order[place], self.places[number], self.count = packed, place, place
  return frame
end

-- Drops all that followed from a wrong guess at a frame's bytes: see hopseal_locate.lua.
function Capture:rewind_to(number)
  local earlier, guessed = self.order, self.guessed
  self:forget()
  for place, packed in ipairs(earlier) do
    local frame = findings.unpack(packed)
    if frame.number < number and not guessed[place] then
      self:add(frames.parse(frame.bytes), frame.number, frame.time, frame.cut)
    end
  end
end

function Capture:guess(number, time, text)
  local parsed = frames.parse(text)
  if not parsed then return nil end
  local frame = self:add(parsed, number, time, false)
  self.guessed[self.count] = true
  return frame.is_ours and frame or nil
end

-- The analysed frame, or nil if it is not Hopseal's. A frame that a read filter drops leaves its
-- number to the next, so on a first visit the number alone does not identify a frame.
function Capture:frame(number, time, text, cut, visited)
  local place = self.places[number]
  local frame = place and findings.unpack(self.order[place])
  if frame and frame.bytes == text and frame.cut == cut and (visited or frame.time == time) then
    self.guessed[place] = nil
  else
    local parsed = frames.parse(text)
    if (frame or parsed) and self.guessed[self.count] then self:rewind_to(number) end
    if not parsed then return nil end
    frame = self:add(parsed, number, time, cut)
  end
  return frame.is_ours and frame or nil
end

return Capture
