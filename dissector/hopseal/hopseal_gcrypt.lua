-- The functions of hopseal_aes.lua, on the ciphers that Wireshark lends to Lua from 4.6 on.

local import = ...
if type(import) ~= "function" then return end

-- Looking a method up on a Wireshark object costs about as much as calling it.
local array, raw = ByteArray.new, ByteArray.raw
local encrypt, setctr, setiv = GcryptCipher.encrypt, GcryptCipher.setctr, GcryptCipher.setiv
local ZEROS, sub = import("bytes").ZEROS, string.sub

local function cipher(mode, secret)
  local opened = GcryptCipher.open(GCRY_CIPHER_AES, mode, 0)
  opened:setkey(array(secret, true))
  return opened
end

local NO_CHAIN = array(ZEROS[16], true)

-- The first `size` bytes of the last block of CBC.
local function chained(key, text, size)
  local blocks = array(text, true)
  setiv(key.cbc, NO_CHAIN)
  encrypt(key.cbc, blocks)
  return raw(blocks, #text - 16, size)
end

local gcrypt = {}

function gcrypt.key(secret)
  return { cbc = cipher(GCRY_CIPHER_MODE_CBC, secret), ctr = cipher(GCRY_CIPHER_MODE_CTR, secret) }
end

function gcrypt.cbc_mac(key, text)
  return chained(key, text, 16)
end

function gcrypt.counter_mode(key, counter, text)
  if text == "" then return "" end
  local data = array(text, true)
  setctr(key.ctr, array(counter, true), 16)
  encrypt(key.ctr, data)
  return raw(data)
end

function gcrypt.open_ccm(key, blocks, size, tag_size)
  local counter = sub(blocks, 1, 16)
  -- Most tags are for a link, and cover no ciphertext.
  if size == 0 then
    local unmasked = gcrypt.counter_mode(key, counter, sub(blocks, 17, 16 + tag_size))
    return chained(key, sub(blocks, 33), tag_size) == unmasked and "" or nil
  end
  local padding = ZEROS[-size % 16]
  local head_end = #blocks - #padding - size
  -- The key stream's first block masks the tag, and the rest the text.
  local unmasked =
    gcrypt.counter_mode(key, counter, sub(blocks, 17, 32) .. sub(blocks, head_end + 1))
  local plaintext = sub(unmasked, 17, 16 + size)
  local mac = chained(key, sub(blocks, 33, head_end) .. plaintext .. padding, tag_size)
  return mac == sub(unmasked, 1, tag_size) and plaintext or nil
end

return gcrypt
