-- Opens each sealed packet once, however many frames carry it.

local import = ...
if type(import) ~= "function" then return end

local bodies, Hops, mesh = import("bodies"), import("hops"), import("mesh")
local orders, status = import("orders"), import("status")

local LEVELS, ORDER_LEVEL = { 5, 6 }, 6
-- An upward packet's kind is its protection, from 0 to 2.
local ORDER = 3

-- The status, which a packet without protection lacks, and the payload if it can be read.
local function open(header, sealed, keys)
  local tag_at = mesh.SEALED_HEADER + header.payload_size
  local body = sealed:sub(mesh.SEALED_HEADER + 1, tag_at)
  if header.protection == 0 then return nil, body end
  if keys and not keys.supported then return status.UNSUPPORTED end
  local key = keys and keys:path_key(header.origin)
  if not key then return status.NO_KEY end
  local payload = keys:open(key, keys.long_addresses[header.origin], header.sequence,
    LEVELS[header.protection], sealed:sub(1, mesh.SEALED_HEADER), body, sealed:sub(tag_at + 1))
  return payload and status.VERIFIED or status.BAD_TAG, payload
end

-- These two also give the content that hopseal_bodies.lua finds.

local function open_prefaced(header, sealed, keys)
  local verdict, plaintext = open(header, sealed, keys)
  local content = plaintext and bodies.upward(plaintext)
  return verdict, content and content.payload, content
end

local function open_order(order, sealed, keys)
  if keys and not keys.supported then return status.UNSUPPORTED end
  local key = keys and keys:order_key(order.destination)
  if not key then return status.NO_KEY end
  local body_at = orders.HEADER.size
  local tag_at = body_at + order.body_size
  local plaintext = keys:open(key, order.random, order.ticket, ORDER_LEVEL,
    sealed:sub(1, body_at), sealed:sub(body_at + 1, tag_at), sealed:sub(tag_at + 1))
  if not plaintext then return status.BAD_TAG end
  return status.VERIFIED, nil, bodies.order(plaintext)
end

local Paths = {}
Paths.__index = Paths

-- `packets` is by PAN and kind, and then by the sealed bytes.
function Paths.new()
  return setmetatable({ packets = {}, hops = Hops.new() }, Paths)
end

function Paths:join(frame, kind, opener, header)
  local id, sealed = frame.pan * 4 + kind, frame.body:sub(header.sealed_at + 1)
  local packets = self.packets[id] or {}
  local packet = packets[sealed]
  if not packet then
    local verdict, payload, content = opener(header, sealed, frame.keys)
    packet = { status = verdict, payload = payload, content = content }
    self.packets[id], packets[sealed] = packets, packet
  end
  frame.packet, frame.mesh_status = packet, packet.status
  if frame.link_status == status.REPLAY then
    if packet.status == status.VERIFIED then frame.mesh_status = status.REPLAY end
  elseif frame.link_status ~= status.BAD_TAG then
    frame.hop = self.hops:add(frame)
  end
end

-- Both set the frame's `packet`, `mesh_status` and `hop`, which is an index in `hops`.

function Paths:follow(frame)
  local header = frame.mesh
  self:join(frame, header.protection, frame.profile.timed and open_prefaced or open, header)
end

function Paths:follow_order(frame)
  self:join(frame, ORDER, open_order, frame.order)
end

return Paths
