-- Checks a frame's link tag, and decrypts its body where the profile encrypts one hop.

local import = ...
if type(import) ~= "function" then return end

local frames, History = import("frames"), import("history")
local layouts, Sessions, status = import("layouts"), import("sessions"), import("status")

local ROUND_MICROSECONDS = 8000000

local Link = {}
Link.__index = Link

function Link.new(keys)
  local link = { keys = keys, sessions = Sessions.new(keys), counters = {}, rounds = {} }
  return setmetatable(link, Link)
end

function Link:check_cmac(frame, key)
  if not key then return status.NO_KEY end
  local covered, _, tag = frames.sealed_parts(frame)
  return self.keys:cmac_matches(key, covered, tag) and status.VERIFIED or status.BAD_TAG
end

-- A CALL or an INVITE, which is old if its sender has already spoken in a later round. Each epoch
-- counts apart, since a revoked node can still forge calls under an earlier key.
function Link:check_call(frame)
  local function number(name) return layouts.number(frame.command.fields, frame.body, name) end
  local epoch = number("epoch")
  local verdict = self:check_cmac(frame, self.keys.beacon_keys[epoch])
  if verdict ~= status.VERIFIED then return verdict end
  local round = number("round") + math.floor((number("round_offset") or 0) / ROUND_MICROSECONDS)
  local caller = epoch * 0x10000 + frame.source
  if round < (self.rounds[caller] or 0) then return status.REPLAY end
  self.rounds[caller] = round
  return verdict
end

-- An `ieee` frame or a `link` broadcast, which carries its whole frame counter.
function Link:check_network(frame)
  local keys = self.keys
  if not keys.network_key then return status.NO_KEY end
  local sender = frame.long_source or keys.long_addresses[frame.source]
  frame.decrypted = keys:open(keys.network_key, sender, frame.count, 5, frames.sealed_parts(frame))
  if not frame.decrypted then return status.BAD_TAG end
  self.counters[sender] = self.counters[sender] or { highest = -1 }
  return History.admit(self.counters[sender], frame)
end

-- The link status of a frame that has a tag.
function Link:check(frame)
  local keys, kind = self.keys, frame.command and frame.command.key
  if frame.command and frame.command.numbered then return self:check_call(frame) end
  if kind == "beacon" then return self:check_cmac(frame, keys.beacon_keys[0]) end
  if kind == "pair" then
    local verdict = self:check_cmac(frame, keys:pair_key(frame.source, frame.destination))
    if verdict == status.VERIFIED and keys.supported then self.sessions:handshake(frame) end
    return verdict
  end
  if not keys.supported then return status.UNSUPPORTED end
  if frame.count then return self:check_network(frame) end
  if frame.is_data then return self.sessions:check_data(frame) end
  return self.sessions:check_poll(frame)
end

return Link
