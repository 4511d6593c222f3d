-- Runs the plug-in's Wireshark-free modules: `lua harness.lua FOLDER`, with a request on each line.
-- A request is an operation and its arguments in hex, each followed by a comma.

local modules = {}
local function import(name)
  modules[name] = modules[name] or assert(loadfile(arg[1] .. "/hopseal_" .. name .. ".lua"))(import)
  return modules[name]
end

local aes, bytes = import("aes"), import("bytes")
local blocks = 0
for _, name in ipairs({ "cbc_mac", "open_ccm" }) do
  local uncounted = aes[name]
  aes[name] = function(key, text, ...)
    blocks = blocks + math.floor(#text / 16)
    return uncounted(key, text, ...)
  end
end

local chaskey, modes, capture = import("chaskey"), import("modes"), nil
local operations = {}

function operations.aes(key, block) return aes.cbc_mac(aes.key(key), block) end
function operations.cmac(key, ...) return modes.cmac_matches(modes.key(key), ...) and "" end
function operations.kdf(key, ...) return modes.derive(modes.key(key), ...) end
function operations.ccm(key, ...) return modes.open_ccm(modes.key(key), ...) end
function operations.eax(key, ...) return modes.open_eax(modes.key(key), ...) end
function operations.chaskey(key, text) return chaskey.mac(chaskey.mac_key(key), text) end
function operations.ctrchaskey(key, ...) return chaskey.open(chaskey.key(key), ...) end
function operations.blocks() return tostring(blocks) end

function operations.keys(path)
  local keys = import("keyring").new(assert(import("keyfile").load(path)))
  capture = import("capture").new(keys, error)
  return ""
end

function operations.frame(number, time, text)
  local frame = capture:frame(tonumber(number), tonumber(time), text, false)
  return frame and import("summary").line(frame)
end

for line in io.lines() do
  local arguments = {}
  for word in line:gmatch(" (%x*),") do
    arguments[#arguments + 1] = bytes.from_hex(word)
  end
  local result = operations[line:match("^%a+")](table.unpack(arguments))
  print(result and result:gsub(".", function(c) return ("%02x"):format(c:byte()) end) or "none")
end
