-- Chaskey-12, and the suite aes128-ctr-chaskey on it. A block is four little-endian words.

local import = ...
if type(import) ~= "function" then return end

local bytes, modes = import("bytes"), import("modes")
local xor, xor3 = bytes.xor2, bytes.xor3
local byte, char, rep, floor = string.byte, string.char, string.rep, math.floor

local WORD = 0x100000000

local function words(text, at)
  local a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p = byte(text, at, at + 15)
  return ((d * 0x100 + c) * 0x100 + b) * 0x100 + a, ((h * 0x100 + g) * 0x100 + f) * 0x100 + e,
    ((l * 0x100 + k) * 0x100 + j) * 0x100 + i, ((p * 0x100 + o) * 0x100 + n) * 0x100 + m
end

-- Rotates left, by the places that a multiplication by `factor` would shift.
local function rotate(word, factor)
  local shifted = word * factor
  return shifted % WORD + floor(shifted / WORD)
end

local function permute(a, b, c, d)
  for _ = 1, 12 do
    a, c = (a + b) % WORD, (c + d) % WORD
    b, d = xor(rotate(b, 0x20), a), xor(rotate(d, 0x100), c)
    a, c = (rotate(a, 0x10000) + d) % WORD, (c + b) % WORD
    b, d = xor(rotate(b, 0x80), c), xor(rotate(d, 0x2000), a)
    c = rotate(c, 0x10000)
  end
  return a, b, c, d
end

-- Times x, in the field of 2^128 elements.
local function double(block)
  local top, doubled = WORD / 2, {}
  local carry = floor(block[4] / top) * 0x87
  for i, word in ipairs(block) do
    doubled[i], carry = xor(2 * word % WORD, carry), floor(word / top)
  end
  return doubled
end

local chaskey = {}

function chaskey.mac_key(secret)
  local start = { words(secret, 1) }
  local whole = double(start)
  return { start = start, whole = whole, partial = double(whole) }
end

-- All 16 bytes of the tag.
function chaskey.mac(key, text)
  local mask = key.whole
  if text == "" or #text % 16 ~= 0 then
    text, mask = text .. "\1" .. rep("\0", 15 - #text % 16), key.partial
  end
  local a, b, c, d = table.unpack(key.start)
  for at = 1, #text - 16, 16 do
    local e, f, g, h = words(text, at)
    a, b, c, d = permute(xor(a, e), xor(b, f), xor(c, g), xor(d, h))
  end
  local e, f, g, h = words(text, #text - 15)
  local tag = { permute(
    xor3(a, e, mask[1]), xor3(b, f, mask[2]), xor3(c, g, mask[3]), xor3(d, h, mask[4])) }
  return bytes.block(xor(tag[4], mask[4]), xor(tag[3], mask[3]), xor(tag[2], mask[2]),
    xor(tag[1], mask[1])):reverse()
end

-- The suite's key, from its 32 bytes.
function chaskey.key(secret)
  return { cipher = modes.key(secret:sub(1, 16)), mac = chaskey.mac_key(secret:sub(17)) }
end

-- The plaintext, or nil if the tag is wrong.
function chaskey.open(key, nonce, header, ciphertext, tag)
  if #tag < 4 or #tag > 16 then return nil end
  local covered = nonce .. char(#tag) .. bytes.pack16(#header) .. header .. ciphertext
  if chaskey.mac(key.mac, covered):sub(1, #tag) ~= tag then return nil end
  return modes.counter_mode(key.cipher, nonce .. "\0\0\0", ciphertext)
end

return chaskey
