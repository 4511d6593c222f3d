-- Takes a capture's frames once each, in order, and says what each one is.
--
-- A frame's verdict rests on earlier frames alone. That is why one pass, two passes and a live
-- capture agree. Nothing here or below calls Wireshark.

local import = ...
if type(import) ~= "function" then return end

local data, frames, status = import("data"), import("frames"), import("status")
local findings, History, Link = import("findings"), import("history"), import("link")
local Paths, Recogniser = import("paths"), import("recogniser")

local Analysis = {}
Analysis.__index = Analysis

-- `keys` is a Keyring or nil. `on_network(pan)` reports another PAN that turns out to be Hopseal's.
function Analysis.new(keys, on_network)
  return setmetatable({
    keys = keys,
    link = keys and Link.new(keys),
    history = History.new(),
    paths = Paths.new(),
    recogniser = Recogniser.new(on_network),
  }, Analysis)
end

function Analysis:read_data(frame)
  data.read(frame)
  if frame.mesh then
    self.paths:follow(frame)
  elseif frame.order then
    self.paths:follow_order(frame)
  elseif frame.problem and frame.keys and frame.profile.protection > 0 then
    frame.mesh_status = status.BAD_TAG
  end
end

function Analysis:read(frame)
  frames.split(frame, frame.profile)
  if frame.problem then
    if frame.profile.link_tags then
      frame.link_status = frame.keys and status.BAD_TAG or status.NO_KEY
    end
    return
  end
  if frame.tag_size > 0 then
    frame.link_status = frame.keys and self.link:check(frame) or status.NO_KEY
  end
  frame.body = frame.body or frame.decrypted
  if frame.is_data and frame.body then self:read_data(frame) end
end

-- Takes a frame that has its header, `number`, `time` and `cut`, which says that the capture lacks
-- its end. Returns the analysed frame and its packed findings.
function Analysis:add(frame)
  self.history:tick(frame.time)
  local repeated = not frame.cut and self.history:recall(frame)
  if repeated then return repeated, findings.pack(repeated) end
  if frames.is_survey(frame) then
    frame.is_ours = true
    frames.split_survey(frame)
    return frame, findings.pack(frame)
  end
  frame.keys = self.keys and self.keys.pan == frame.pan and self.keys or nil
  frame.profile = frame.keys and frame.keys.profile or self.recogniser:profile_of(frame)
  frame.is_ours = frame.profile ~= nil
  if frame.cut or not frame.is_ours then return frame, findings.pack(frame) end
  self:read(frame)
  local packed = findings.pack(frame)
  self.history:remember(frame, packed)
  return frame, packed
end

return Analysis
