-- Tells a replay from a retransmission, or from the same frame heard by another sniffer.
--
-- All three are old bytes, so only order and time set them apart. A sender retries one frame at a
-- time, and soon; another sniffer's copy may come out of order, but bears almost the same time.
-- In `field` each try is a new frame, so no sender repeats its bytes.

local import = ...
if type(import) ~= "function" then return end

local findings, status = import("findings"), import("status")
local VERIFIED, REPLAY = status.VERIFIED, status.REPLAY

local RETRY_SECONDS = 2
local SNIFFER_SKEW_SECONDS = 0.05

local function route(frame)
  return frame.source * 0x10000 + frame.destination
end

local function is_verified(frame)
  return frame.link_status == VERIFIED or frame.mesh_status == VERIFIED
end

local function is_beacon(frame)
  return frame.command and frame.command.key == "beacon" and not frame.command.numbered
end

local function as_replay(word)
  return word == VERIFIED and REPLAY or word
end

local History = {}
History.__index = History

-- `first` maps bytes to their first frame's findings, and `latest` a route to its newest verified
-- frame's number. `last_time` and `last_now` are by findings, where they are not that frame's time.
function History.new()
  local history = { first = {}, latest = {}, last_time = {}, last_now = {}, now = -math.huge }
  return setmetatable(history, History)
end

-- A record pasted into a capture may keep its old time, so the capture's own clock is kept too.
function History:tick(time)
  if time > self.now then self.now = time end
end

function History:remember(frame, packed)
  if (frame.link_status or frame.mesh_status) == status.BAD_TAG then return end
  self.first[frame.bytes] = packed
  if self.now ~= frame.time then self.last_now[packed] = self.now end
  if is_verified(frame) and (frame.is_data or frame.count) then
    self.latest[route(frame)] = frame.number
  end
end

-- If the frame repeats an earlier one, it is returned with that one's findings, and no tag is
-- checked again.
function History:recall(frame)
  local packed = self.first[frame.bytes]
  if not packed then return nil end
  local copy = findings.unpack(packed)
  local is_latest = (self.latest[route(copy)] or 0) <= copy.number
  local may_be_retry = is_latest and not copy.profile.timed
  local allowance = may_be_retry and RETRY_SECONDS or SNIFFER_SKEW_SECONDS
  if math.abs(frame.time - (self.last_time[packed] or copy.time)) <= allowance
    and self.now - (self.last_now[packed] or copy.time) <= RETRY_SECONDS then
    self.last_time[packed], self.last_now[packed] = frame.time, self.now
    copy.retransmission_of = copy.number
  elseif is_verified(copy) and not is_beacon(copy) then
    copy.replay_of, copy.hop = copy.number, nil
    copy.link_status, copy.mesh_status = as_replay(copy.link_status), as_replay(copy.mesh_status)
  else
    -- Bytes without a tag may honestly recur, and so may a beacon, which has no count.
    return nil
  end
  copy.number, copy.time = frame.number, frame.time
  return copy
end

-- The status of a frame that is new to the capture and whose tag is right. `counter` has the
-- highest count so far and its time.
function History.admit(counter, frame)
  if frame.count > counter.highest then
    counter.highest, counter.time = frame.count, frame.time
    return VERIFIED
  end
  return counter.time and frame.time <= counter.time + SNIFFER_SKEW_SECONDS and VERIFIED or REPLAY
end

return History
