-- One network's keys, each derived and expanded once. A key that the file lacks is nil.

local import = ...
if type(import) ~= "function" then return end

local bytes, chaskey, modes = import("bytes"), import("chaskey"), import("modes")
local memo = import("memo")
local CHAR, pack16 = bytes.CHAR, bytes.pack16

-- By id.
local SUITES = {
  [1] = { key_size = 16, key = modes.key, open = modes.open_ccm },
  [2] = { key_size = 16, key = modes.key, open = modes.open_eax },
  [7] = { key_size = 32, key = chaskey.key, open = chaskey.open },
}

local function expand(secret)
  return secret and modes.key(secret)
end

local function derive(key, label, context)
  return key and modes.key(modes.derive(key, label, context))
end

-- By epoch, from 0. Only `field` has later ones.
local function beacon_keys(file, master)
  local secret = master and modes.derive(master, "beacon", "") or file.beacon_key
  local keys = { [0] = expand(secret) }
  for epoch, address in ipairs(master and file.revocations or {}) do
    secret = modes.derive(master, "epoch", pack16(address) .. secret:sub(1, 14))
    keys[epoch] = expand(secret)
  end
  for index, exported in ipairs(file.beacon_keys) do
    keys[index - 1] = expand(exported)
  end
  return keys
end

local Keyring = {}
Keyring.__index = Keyring

function Keyring.new(file)
  local master, suite = expand(file.master), SUITES[file.suite_id]
  local self = setmetatable({
    pan = file.pan,
    profile = file.profile,
    long_addresses = memo(function(address) return file.prefix .. pack16(address) end),
    nodes = file.nodes,
    master = master,
    settings = string.char(file.profile.id, file.suite_id),
    suite = suite,
    supported = suite ~= nil and suite.key_size == file.key_size,
    beacon_keys = beacon_keys(file, master),
    pair_keys = {},
    path_keys = {},
    order_keys = {},
  }, Keyring)
  if self.supported then
    self.network_key = self:derived(master, "network", "") or self:given(file.network_key)
    if file.profile.name == "shared" then
      local _, any_node = next(file.nodes)
      self.shared_key = self:derived(master, "shared", "")
        or self:given(any_node and any_node.path_key)
    end
  end
  return self
end

-- These two give keys for the suite, where `expand` and `derive` give keys for CMAC.

function Keyring:given(secret)
  return self.supported and secret and self.suite.key(secret) or nil
end

function Keyring:derived(key, label, context)
  return self.supported and key
    and self:given(modes.derive(key, label, context, self.suite.key_size)) or nil
end

function Keyring:name(address)
  return self.nodes[address] and self.nodes[address].name
end

function Keyring:link_secret(address)
  local node = self.nodes[address]
  return derive(self.master, "link", pack16(address)) or expand(node and node.link_secret)
end

function Keyring:pair_key(a, b)
  local low, high = a < b and a or b, a < b and b or a
  local id = low * 0x10000 + high
  if not self.pair_keys[id] then
    local higher = self.nodes[high]
    self.pair_keys[id] = derive(self:link_secret(low), "pair", pack16(high))
      or expand(higher and higher.pair_keys[low])
  end
  return self.pair_keys[id]
end

-- `values` is the lower address's handshake value, then the other's.
function Keyring:session_key(a, b, values)
  return self:derived(self:pair_key(a, b), "session", values)
end

function Keyring:path_key(origin)
  if self.profile.name == "shared" then return self.shared_key end
  local node = self.nodes[origin]
  if node and not self.path_keys[origin] then
    self.path_keys[origin] = node.salt
      and self:derived(self.master, "path", pack16(origin) .. node.salt)
      or self:given(node.path_key)
  end
  return self.path_keys[origin]
end

function Keyring:order_key(destination)
  local node = self.nodes[destination]
  if node and not self.order_keys[destination] then
    self.order_keys[destination] = self:given(node.order_key)
      or node.salt and self:derived(self:link_secret(destination), "order", node.salt)
  end
  return self.order_keys[destination]
end

function Keyring:cmac_matches(key, covered, tag)
  return modes.cmac_matches(key, covered .. self.settings, tag)
end

-- The suite's plaintext, or nil if the tag is wrong. `sender` has 8 bytes.
function Keyring:open(key, sender, count, level, header, ciphertext, tag)
  local three, two, one = count % 0x1000000, count % 0x10000, count % 0x100
  local nonce = sender .. CHAR[(count - three) / 0x1000000] .. CHAR[(three - two) / 0x10000]
    .. CHAR[(two - one) / 0x100] .. CHAR[one] .. CHAR[level]
  return self.suite.open(key, nonce, header, ciphertext, tag)
end

return Keyring
