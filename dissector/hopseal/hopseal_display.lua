-- Turns an analysed frame into Wireshark's tree and columns.

local import = ...
if type(import) ~= "function" then return end

local bodies, commands = import("bodies"), import("commands")
local definitions, mesh, orders = import("fields"), import("mesh"), import("orders")
local status, summary = import("status"), import("summary")
local fields, experts = definitions.fields, definitions.experts

-- Looking a method up on a Wireshark object costs about as much as calling it.
local add, set_generated, referenced = TreeItem.add, TreeItem.set_generated, TreeItem.referenced
local add_expert = TreeItem.add_proto_expert_info

local EXPERT_OF = {
  [status.BAD_TAG] = experts.bad_tag,
  [status.REPLAY] = experts.replay,
  [status.NO_KEY] = experts.no_key,
  [status.NO_SESSION] = experts.no_session,
  [status.UNSUPPORTED] = experts.unsupported_suite,
}

local BITS_OF = { call_flags = { "full", "no_room", "had_no_room", "awake", "stride" } }

local function new_source(text, title)
  return ByteArray.new(text, true):tvb(title)
end

local function add_derived(tree, field, value)
  return value and set_generated(add(tree, field, value))
end

local function add_name(tree, field, frame, address)
  add_derived(tree, field, frame.keys and frame.keys:name(address))
end

-- Both layers often have the same verdict, and one expert info says it.
local function add_status(tree, field, word, already_noted)
  local item = add_derived(tree, field, word)
  if EXPERT_OF[word] and word ~= already_noted then item:add_proto_expert_info(EXPERT_OF[word]) end
end

local function add_fields(tree, range, layout)
  for _, field in ipairs(layout) do
    local place = range(field.offset, field.size)
    local item = add(tree, fields[field.name], place)
    for _, bit in ipairs(BITS_OF[field.name] or {}) do
      add(item, fields[bit], place)
    end
  end
end

local function add_each_byte(tree, field, range, from, to)
  for at = from, to - 1 do
    add(tree, field, range(at, 1))
  end
end

local function add_hop(tree, hop)
  add_derived(tree, fields.first_hop, hop.first)
  add_derived(tree, fields.previous_hop, hop.previous)
  add_derived(tree, fields.next_hop, hop.next)
  add_derived(tree, fields.retry_of, hop.retry_of)
end

-- Returns the plaintext's range.
local function add_content(tree, content)
  local plaintext = new_source(content.shown, "Decrypted packet")()
  add_fields(tree, plaintext, content.fields)
  if content.problem then tree:add_proto_expert_info(experts.malformed, content.problem) end
  return plaintext
end

local function add_readings(tree, range, readings)
  for _, reading in ipairs(readings) do
    add(tree, fields.quantity, range(reading.offset, 1))
    if reading.value then
      add(tree, fields.value, range(reading.offset + 1, reading.size - 1), reading.value)
        :append_text(" " .. (mesh.UNITS[reading.quantity] or ""))
    end
  end
end

local function add_packet(tree, data, frame)
  local header, packet = frame.mesh, frame.packet
  local at, size = header.sealed_at, header.payload_size
  local first = data(0, 1)
  local dispatch = add(tree, fields.dispatch, first)
  add(dispatch, fields.in_tree, first)
  add(dispatch, fields.protection, first)
  if header.hops then
    add(tree, fields.hops, data(1, 1))
    add(tree, fields.rank, data(2, 2))
  end
  if header.attempt then
    add(tree, fields.attempt, data(4, 1))
    add(tree, fields.age, data(5, 4))
  end
  add(tree, fields.origin, data(at, 2))
  add_name(tree, fields.origin_name, frame, header.origin)
  add(tree, fields.sequence, data(at + 2, 4))
  add(tree, fields.boot, data(at + 6, 1))
  if size > 0 then
    local payload = data(at + mesh.SEALED_HEADER, size)
    if header.protection > 0 then add(tree, fields.encrypted, payload) end
    if packet.content then
      local plaintext, own_size = add_content(tree, packet.content), #(packet.payload or "")
      payload = own_size > 0 and plaintext(bodies.PREFACE.size, own_size)
    elseif header.protection > 0 then
      payload = packet.payload and new_source(packet.payload, "Decrypted payload")()
    end
    if payload then
      local readings = mesh.readings(packet.payload) or {}
      add_readings(add(tree, fields.payload, payload), payload, readings)
    end
  end
  if header.tag_size > 0 then
    add(tree, fields.mesh_tag, data(at + mesh.SEALED_HEADER + size, header.tag_size))
  end
end

local function add_order(tree, data, frame)
  local order = frame.order
  local body_at = order.sealed_at + orders.HEADER.size
  add(tree, fields.route_size, data(1, 1))
  add_each_byte(tree, fields.route, data, 2, order.sealed_at)
  add_fields(tree, data(order.sealed_at, orders.HEADER.size), orders.HEADER)
  add_name(tree, fields.order_destination_name, frame, order.destination)
  add(tree, fields.encrypted, data(body_at, order.body_size))
  if frame.packet.content then add_content(tree, frame.packet.content) end
  add(tree, fields.mesh_tag, data(body_at + order.body_size, orders.TAG_SIZE))
end

local function add_body(tree, tvb, frame)
  local size = #frame.bytes - frame.body_at - frame.tag_size
  if size == 0 then return end
  local body = tvb(frame.body_at, size)
  if frame.encrypted then
    add(tree, fields.encrypted, body)
    if not frame.body or frame.for_upper_layer then return end
    body = new_source(frame.body, "Decrypted frame")()
  end
  if frame.mesh then add_packet(tree, body, frame) end
  if frame.order or frame.is_fetch then add(tree, fields.dispatch, body(0, 1)) end
  if frame.order then add_order(tree, body, frame) end
  if frame.command then add_fields(tree, body, frame.command.fields) end
  if frame.command == commands.CALL then
    add_each_byte(tree, fields.called, body, frame.command.fields.size, size)
  end
end

local function add_link(tree, tvb, frame)
  if frame.count and not frame.session and not frame.secured then
    add(tree, fields.count, tvb(frame.header_size, 4))
  elseif frame.is_data or frame.secured then
    add_derived(tree, fields.count, frame.count)
  end
  add_derived(tree, fields.session, frame.session and frame.session.first_frame)
  if frame.tag_size > 0 then
    add(tree, fields.link_tag, tvb(#frame.bytes - frame.tag_size, frame.tag_size))
  end
end

-- All that the tree would note, in the same order.
local function add_expert_info_alone(root, frame)
  local link, path = EXPERT_OF[frame.link_status], EXPERT_OF[frame.mesh_status]
  local content = frame.packet and frame.packet.content
  local problem = content and content.problem or frame.problem
  if link then add_expert(root, link) end
  if path and frame.mesh_status ~= frame.link_status then add_expert(root, path) end
  if frame.retransmission_of then add_expert(root, experts.retransmission) end
  if problem then add_expert(root, experts.malformed, problem) end
  if frame.cut then add_expert(root, experts.cut_short) end
end

local display = {}

-- `range` is the whole frame without its FCS, and `dissector` is the protocol's.
function display.frame(protocol, dissector, range, pinfo, root, frame, hops)
  local line, columns = summary.line(frame), pinfo.cols
  columns.protocol, columns.info = "Hopseal", line
  -- Most of the time nobody looks: the tree is hidden, and no filter names one of our fields.
  if not referenced(root, dissector) then return add_expert_info_alone(root, frame) end

  local tvb = range:tvb()
  local at = #frame.bytes > frame.header_size and frame.header_size or 0
  local tree = add(root, protocol, tvb(at, #frame.bytes - at))
  tree:append_text(", " .. line)
  add_derived(tree, fields.info, line):set_hidden()
  add_derived(tree, fields.profile, frame.keys and frame.profile.name)
  add_name(tree, fields.source_name, frame, frame.source)
  add_name(tree, fields.destination_name, frame, frame.destination)
  add_status(tree, fields.link_status, frame.link_status)
  add_status(tree, fields.mesh_status, frame.mesh_status, frame.link_status)
  add_derived(tree, fields.replay_of, frame.replay_of)
  if frame.retransmission_of then
    add_derived(tree, fields.retransmission_of, frame.retransmission_of)
      :add_proto_expert_info(experts.retransmission)
  end
  if frame.command_id then add(tree, fields.command, tvb(frame.header_size, 1)) end
  if frame.body_at then
    add_body(tree, tvb, frame)
    if frame.hop then add_hop(tree, hops:get(frame.hop)) end
    add_link(tree, tvb, frame)
  end
  if frame.problem then tree:add_proto_expert_info(experts.malformed, frame.problem) end
  if frame.cut then tree:add_proto_expert_info(experts.cut_short) end
end

-- Hands verified plaintext that is not the mesh's to 6LoWPAN, which then owns the columns.
function display.upper_layer(pinfo, root, frame)
  if frame.body == "" then return end
  -- 6LoWPAN reports a malformed packet in the tree itself, and then raises an error here too.
  local sixlowpan = Dissector.get("6lowpan")
  pcall(sixlowpan.call, sixlowpan, new_source(frame.body, "Decrypted frame"), pinfo, root)
  local verdict = summary.verdict(frame)
  if tostring(pinfo.cols.info):sub(-#verdict) ~= verdict then pinfo.cols.info:append(verdict) end
end

return display
