-- What the body of a data frame holds, once it is readable.

local import = ...
if type(import) ~= "function" then return end

local mesh, orders = import("mesh"), import("orders")

local data = {}

-- Sets one of `order`, `is_fetch`, `for_upper_layer`, `mesh` and `problem`.
function data.read(frame)
  local profile, body = frame.profile, frame.body
  if profile.timed and orders.is_order(body) then
    frame.order, frame.problem = orders.parse(body)
  elseif profile.timed and body == orders.FETCH then
    frame.is_fetch = true
  elseif profile.encrypts and not mesh.is_mesh(body) then
    frame.for_upper_layer = true
  else
    local header, problem = mesh.parse(body, profile.timed)
    -- Believing the header would let one flipped bit pass ciphertext off as a reading.
    if header and header.protection ~= profile.protection then
      header, problem = nil, "The packet's protection does not fit the network's profile"
    end
    frame.mesh, frame.problem = header, problem
  end
end

return data
