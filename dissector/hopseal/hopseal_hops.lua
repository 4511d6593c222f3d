-- Joins the frames that carry one packet into hops. Only the tree shows hops, so frames wait in a
-- queue until one is asked for.

local Hops = {}
Hops.__index = Hops

local WIDTH = 5

-- `arrivals` holds, for each packet and node, the last hop that brought the packet to the node.
function Hops.new()
  return setmetatable({ count = 0, waiting = {}, joined = {}, arrivals = {} }, Hops)
end

-- Returns the hop's index.
function Hops:add(frame)
  local waiting = self.waiting
  local at = (self.count - #self.joined) * WIDTH
  waiting[at + 1], waiting[at + 2] = frame.packet, frame.number
  waiting[at + 3], waiting[at + 4] = frame.source, frame.destination
  waiting[at + 5] = frame.mesh and frame.mesh.attempt or false
  self.count = self.count + 1
  return self.count
end

function Hops:join(packet, number, source, destination, attempt)
  local arrivals = self.arrivals[packet] or {}
  local previous, earlier = arrivals[source], arrivals[destination]
  local hop = {
    frame = number,
    source = source,
    attempt = attempt,
    previous = previous and previous.frame,
    first = previous and previous.first or number,
  }
  if earlier and earlier.source == source and earlier.attempt == attempt then
    hop.retry_of = earlier.retry_of or earlier.frame
  end
  if previous then previous.next = previous.next or number end
  self.arrivals[packet], arrivals[destination] = arrivals, hop
  return hop
end

-- The frame numbers `first`, `previous`, `next` and `retry_of`, as far as they are known.
function Hops:get(index)
  local joined = self.joined
  for at = 1, (self.count - #joined) * WIDTH, WIDTH do
    joined[#joined + 1] = self:join(table.unpack(self.waiting, at, at + WIDTH - 1))
  end
  return joined[index]
end

return Hops
