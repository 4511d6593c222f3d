-- Packs what keys and earlier frames showed about a frame, to be kept for the whole capture. The
-- rest is read from its bytes again: a whole frame takes five times the memory.

local import = ...
if type(import) ~= "function" then return end

local data, frames = import("data"), import("frames")

local findings = {}

function findings.pack(frame)
  return {
    frame.bytes, frame.number, frame.time, frame.cut, frame.is_ours, frame.keys, frame.profile,
    frame.link_status, frame.session, frame.count, frame.decrypted, frame.mesh_status, frame.packet,
    frame.hop, frame.retransmission_of, frame.replay_of,
  }
end

-- A new frame, like the one that was packed.
function findings.unpack(packed)
  local frame = frames.parse(packed[1])
  frame.bytes, frame.number, frame.time, frame.cut, frame.is_ours, frame.keys, frame.profile,
    frame.link_status, frame.session, frame.count, frame.decrypted, frame.mesh_status, frame.packet,
    frame.hop, frame.retransmission_of, frame.replay_of = table.unpack(packed, 1, 16)
  if frames.is_survey(frame) then
    frames.split_survey(frame)
  elseif frame.is_ours and not frame.cut then
    frames.split(frame, frame.profile)
    frame.body = frame.body or frame.decrypted
    if frame.is_data and frame.body then data.read(frame) end
  end
  return frame
end

return findings
