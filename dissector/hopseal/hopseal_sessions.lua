-- Follows the sessions of each pair of nodes, and rebuilds the counts that data frames leave out.
--
-- Only a frame whose tag is right changes anything here. A session has a key and, for each sender,
-- a counter. A pair lists its likeliest sessions first, since a sniffer may miss the frame that
-- ends one, and since a REPLY offers one that may never be used.

local import = ...
if type(import) ~= "function" then return end

local bytes, frames = import("bytes"), import("frames")
local History, status = import("history"), import("status")

local CANDIDATES = 6
local WINDOW, FURTHER_WINDOWS, LAST_COUNT = 0x100, 8, 0xFFFFFFFF

local Sessions = {}
Sessions.__index = Sessions

function Sessions.new(keys)
  return setmetatable({ keys = keys, pairs = {} }, Sessions)
end

function Sessions:has_key(frame)
  return self.keys:pair_key(frame.source, frame.destination) ~= nil
end

function Sessions:pair_of(frame)
  local a, b = frame.source, frame.destination
  local id = a < b and a * 0x10000 + b or b * 0x10000 + a
  local pair = self.pairs[id]
  if not pair then
    pair = { candidates = {}, by_values = {} }
    self.pairs[id] = pair
  end
  return pair
end

-- The session with these handshake values: the known one, or one that is not listed yet.
function Sessions:session_of(frame, senders, receivers)
  local source, destination = frame.source, frame.destination
  local values = source < destination and senders .. receivers or receivers .. senders
  return self:pair_of(frame).by_values[values] or {
    values = values,
    key = self.keys:session_key(source, destination, values),
    first_frame = frame.number,
    counters = {
      [source] = { highest = senders:byte(8) },
      [destination] = { highest = receivers:byte(8) },
    },
  }
end

local function list(pair, session, place)
  local candidates = pair.candidates
  pair.by_values[session.values], pair.reply_missed = session, false
  if candidates[1] == session then return end
  for i = #candidates, 1, -1 do
    if candidates[i] == session then table.remove(candidates, i) end
  end
  table.insert(candidates, math.min(place, #candidates + 1), session)
  candidates[CANDIDATES + 1] = nil
end

-- Takes note of a verified HELLO, REPLY, CONFIRM or FULL.
function Sessions:handshake(frame)
  local name, pair = frame.command.name, self:pair_of(frame)
  if name == "HELLO" or name == "FULL" then
    pair.reply_missed = name == "HELLO"
    return
  end
  local senders, receivers = frame.body:sub(1, 8), frame.body:sub(9, 16)
  if name == "REPLY" then senders, receivers = receivers, senders end
  local session = self:session_of(frame, senders, receivers)
  session.from_start = true
  frame.session = session
  list(pair, session, name == "CONFIRM" and 1 or 2)
end

-- Tries one session and count. If the tag is right, records them and returns the status.
function Sessions:try(frame, pair, session, count)
  if count < 0 or count > LAST_COUNT then return nil end
  local plaintext = self.keys:open(session.key, self.keys.long_addresses[frame.source], count,
    frame.encrypted and 5 or 1, frames.sealed_parts(frame))
  if not plaintext then return nil end
  if frame.encrypted then frame.decrypted = plaintext end
  frame.session, frame.count = session, count
  local verdict = History.admit(session.counters[frame.source], frame)
  if verdict == status.VERIFIED then list(pair, session, 1) end
  return verdict
end

-- A POLL or a STATUS names its session and its count, so it needs no history.
function Sessions:check_poll(frame)
  if not self:has_key(frame) then return status.NO_KEY end
  local session = self:session_of(frame, frame.body:sub(1, 8), frame.body:sub(9, 16))
  local count = bytes.big_endian(frame.body, 16, 4)
  return self:try(frame, self:pair_of(frame), session, count) or status.BAD_TAG
end

local function next_count(frame, session)
  local after = session.counters[frame.source].highest + 1
  return after + (frame.sequence - after) % WINDOW
end

function Sessions:check_data(frame)
  local pair = self:pair_of(frame)
  local likeliest = pair.candidates[1]
  if not likeliest then return self:has_key(frame) and status.NO_SESSION or status.NO_KEY end
  for i = 1, #pair.candidates do
    local session = pair.candidates[i]
    -- The window below holds replays of frames that the sniffer missed.
    local count = next_count(frame, session)
    local verdict = self:try(frame, pair, session, count)
      or self:try(frame, pair, session, count - WINDOW)
    if verdict then return verdict end
  end
  -- A sniffer may have missed more frames than the receiver did.
  for window = 1, FURTHER_WINDOWS do
    local verdict = self:try(frame, pair, likeliest, next_count(frame, likeliest) + window * WINDOW)
    if verdict then return verdict end
  end
  local count_is_known = likeliest.from_start or likeliest.counters[frame.source].time
  return count_is_known and not pair.reply_missed and status.BAD_TAG or status.NO_SESSION
end

return Sessions
