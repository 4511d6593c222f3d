-- A frame in one line, for the Info column.

local import = ...
if type(import) ~= "function" then return end

local frames, layouts = import("frames"), import("layouts")
local memo, mesh, status = import("memo"), import("mesh"), import("status")

local NO_ROUTE = 0xFFFF
local FIRST_OF_THE_STACKS_OWN = 0x80000000

local HOPS = memo(function(made) return (", hop %d"):format(made + 1) end)
local ADDRESSES = memo(function(address) return ("0x%04x"):format(address) end)
local BRACKETED = memo(function(words) return " [" .. words .. "]" end)

local summary = {}

local function node(frame, address)
  return frame.keys and frame.keys:name(address) or ADDRESSES[address]
end

function summary.reading(reading)
  if not reading.value then return ("%d raw bytes"):format(reading.size - 1) end
  local unit = mesh.UNITS[reading.quantity]
  return ("%s %.10g%s"):format(mesh.QUANTITIES[reading.quantity] or "quantity " .. reading.quantity,
    reading.value, unit and " " .. unit or "")
end

local function command(frame)
  local parts, fields = { frame.command.name }, frame.body and frame.command.fields or {}
  local round = layouts.number(fields, frame.body, "round")
  local rank = layouts.number(fields, frame.body, "rank")
  if round then parts[#parts + 1] = ("round %d"):format(round) end
  if rank then parts[#parts + 1] = rank == NO_ROUTE and "no route" or "rank " .. rank end
  return table.concat(parts, ", ")
end

local function words_of(content)
  return content and content.words[1] and ", " .. table.concat(content.words, ", ") or ""
end

local function values_in(payload)
  local readings, text = mesh.readings(payload), ""
  if not readings then return (", %d bytes"):format(#payload) end
  for i = 1, #readings do
    text = text .. ", " .. summary.reading(readings[i])
  end
  return text
end

-- What stands before and after the hop's number.
local function describe(frame)
  local header, content = frame.mesh, frame.packet.content
  local is_reading = not frame.profile.timed or header.sequence < FIRST_OF_THE_STACKS_OWN
  local title = content and content.title or is_reading and "Reading" or "Report or result"
  local values = frame.packet.payload and values_in(frame.packet.payload)
    or content and "" or (", %d bytes"):format(header.payload_size)
  return ("%s %d from %s"):format(title, header.sequence, node(frame, header.origin)),
    values .. words_of(content)
end

-- All the frames that carry a packet share its description.
local function packet(frame)
  local shared, hops = frame.packet, frame.mesh.hops
  if not shared.title then shared.title, shared.details = describe(frame) end
  return shared.title .. (hops and HOPS[hops] or "") .. shared.details
end

local function order(frame)
  local content = frame.packet.content
  local title = content and content.title or "Order"
  return title .. " for " .. node(frame, frame.order.destination) .. words_of(content)
end

local function subject(frame)
  if frame.mesh then return packet(frame) end
  if frame.order then return order(frame) end
  if frame.is_fetch then return "FETCH" end
  if frame.command then return command(frame) end
  if frame.cut then return "Cut short" end
  if frame.problem then return "Malformed" end
  return frame.body and "Data" or "Encrypted data"
end

-- Such as " [verified]". It names the layers only where they disagree.
function summary.verdict(frame)
  local link, path = frame.link_status, frame.mesh_status
  local words = link or path
  if link and path and link ~= path then words = ("link: %s, mesh: %s"):format(link, path) end
  if frame.retransmission_of then
    words = words and words .. ", retransmission" or "retransmission"
  elseif frame.replay_of and words == status.REPLAY then
    return (" [replay of frame %d]"):format(frame.replay_of)
  end
  return words and BRACKETED[words] or ""
end

function summary.line(frame)
  local receiver = frame.destination == frames.BROADCAST and "all" or node(frame, frame.destination)
  return node(frame, frame.source) .. " > " .. receiver .. ": " .. subject(frame)
    .. summary.verdict(frame)
end

return summary
