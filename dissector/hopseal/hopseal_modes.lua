-- CMAC, the key derivation, CCM and EAX, over AES-128. A `key` is what `modes.key` returns.

local import = ...
if type(import) ~= "function" then return end

local aes, bytes = import(GcryptCipher and "gcrypt" or "aes"), import("bytes")
local memo = import("memo")
local cbc_mac, counter_mode, open_ccm = aes.cbc_mac, aes.counter_mode, aes.open_ccm
local block, pack16, words, xor = bytes.block, bytes.pack16, bytes.words, bytes.xor2
local CHAR, ZEROS, sub, floor = bytes.CHAR, bytes.ZEROS, string.sub, math.floor

local WORD = 0x100000000
local SIZES = memo(pack16)

local function mix(first, second)
  local a, b, c, d = words(first, 1)
  local e, f, g, h = words(second, 1)
  return block(xor(a, e), xor(b, f), xor(c, g), xor(d, h))
end

-- Times x, in the field of 2^128 elements.
local function double(text)
  local top, a, b, c, d = WORD / 2, words(text, 1)
  return block(2 * a % WORD + floor(b / top), 2 * b % WORD + floor(c / top),
    2 * c % WORD + floor(d / top), xor(2 * d % WORD, floor(a / top) * 0x87))
end

local function cmac(key, text)
  if not key.whole then
    key.whole = double(cbc_mac(key, ZEROS[16]))
    key.partial = double(key.whole)
  end
  local mask = key.whole
  if text == "" or #text % 16 ~= 0 then
    text, mask = text .. "\x80" .. ZEROS[15 - #text % 16], key.partial
  end
  return cbc_mac(key, sub(text, 1, -17) .. mix(sub(text, -16), mask))
end

local function matches(tag, mac)
  return #tag >= 4 and tag == sub(mac, 1, #tag)
end

local modes = { key = aes.key, counter_mode = counter_mode }

function modes.cmac_matches(key, text, tag)
  return matches(tag, cmac(key, text))
end

-- 16 bytes, or with `size` 32, from the counter mode of NIST SP 800-108.
function modes.derive(key, label, context, size)
  local fixed = label .. "\0" .. context .. pack16(8 * (size or 16))
  local first = cmac(key, "\1" .. fixed)
  return size == 32 and first .. cmac(key, "\2" .. fixed) or first
end

-- Both return the plaintext, or nil if the tag is wrong.

function modes.open_ccm(key, nonce, header, ciphertext, tag)
  local length_size, header_size, size, tag_size = 15 - #nonce, #header, #ciphertext, #tag
  if length_size < 2 or length_size > 8 or tag_size < 4 or tag_size > 16 or tag_size % 2 == 1 then
    return nil
  end
  local flags = (header_size == 0 and 0 or 0x40) + 4 * (tag_size - 2) + length_size - 1
  local blocks = CHAR[length_size - 1] .. nonce .. ZEROS[length_size] .. tag .. ZEROS[16 - tag_size]
    .. CHAR[flags] .. nonce .. ZEROS[length_size - 2] .. SIZES[size]
    .. (header_size == 0 and "" or SIZES[header_size]) .. header
    .. ZEROS[header_size == 0 and 0 or (-2 - header_size) % 16] .. ciphertext .. ZEROS[-size % 16]
  return open_ccm(key, blocks, size, tag_size)
end

function modes.open_eax(key, nonce, header, ciphertext, tag)
  local counter = cmac(key, ZEROS[15] .. "\0" .. nonce)
  local covered = mix(cmac(key, ZEROS[15] .. "\1" .. header),
    cmac(key, ZEROS[15] .. "\2" .. ciphertext))
  return matches(tag, mix(counter, covered)) and counter_mode(key, counter, ciphertext) or nil
end

return modes
