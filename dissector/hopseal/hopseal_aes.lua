-- AES-128 encryption (FIPS 197) by table look-up, chained, as a counter's key stream and in CCM.
-- hopseal_gcrypt.lua has the same four functions. Inside, a block is four big-endian words.

local import = ...
if type(import) ~= "function" then return end

local bytes = import("bytes")
local xor2, xor3, xor5 = bytes.xor2, bytes.xor3, bytes.xor5
local block, words, floor, sub = bytes.block, bytes.words, math.floor, string.sub

local WORD = 0x100000000

local function double(x)
  return x < 0x80 and 2 * x or xor2(2 * x, 0x11B)
end

local function rotate(x, bits)
  return floor(x * 2 ^ bits % 0x100 + x / 2 ^ (8 - bits))
end

local function word(a, b, c, d)
  return ((a * 0x100 + b) * 0x100 + c) * 0x100 + d
end

-- The last round has no MixColumns: its tables only move the S-box's byte into place.
local S, MIXING = {}, { {}, {}, {}, {} }
local LAST = { {}, {}, {}, S }
do
  local power, logarithm = { [0] = 1 }, {}
  for i = 0, 254 do
    logarithm[power[i]] = i
    power[i + 1] = xor2(power[i], double(power[i]))
  end
  for x = 0, 255 do
    local inverse = x == 0 and 0 or power[255 - logarithm[x]]
    local s = xor5(xor2(inverse, 0x63),
      rotate(inverse, 1), rotate(inverse, 2), rotate(inverse, 3), rotate(inverse, 4))
    local s2 = double(s)
    local s3 = xor2(s2, s)
    MIXING[1][x], MIXING[2][x] = word(s2, s, s, s3), word(s3, s2, s, s)
    MIXING[3][x], MIXING[4][x] = word(s, s3, s2, s), word(s, s, s3, s2)
    LAST[1][x], LAST[2][x], LAST[3][x], S[x] = s * 0x1000000, s * 0x10000, s * 0x100, s
  end
end

-- A round's source, where $1 to $4 are its key's places in the schedule. Lua 5.2 cuts bytes out by
-- arithmetic, since there every shift or mask would be a call.
local ROUND = _VERSION == "Lua 5.2" and [[
  local a3, a2, a1 = a % 0x1000000, a % 0x10000, a % 0x100
  local b3, b2, b1 = b % 0x1000000, b % 0x10000, b % 0x100
  local c3, c2, c1 = c % 0x1000000, c % 0x10000, c % 0x100
  local d3, d2, d1 = d % 0x1000000, d % 0x10000, d % 0x100
  local a, b, c, d =
    xor(t0[(a - a3) / 0x1000000], t1[(b3 - b2) / 0x10000], t2[(c2 - c1) / 0x100], t3[d1], k$1),
    xor(t0[(b - b3) / 0x1000000], t1[(c3 - c2) / 0x10000], t2[(d2 - d1) / 0x100], t3[a1], k$2),
    xor(t0[(c - c3) / 0x1000000], t1[(d3 - d2) / 0x10000], t2[(a2 - a1) / 0x100], t3[b1], k$3),
    xor(t0[(d - d3) / 0x1000000], t1[(a3 - a2) / 0x10000], t2[(b2 - b1) / 0x100], t3[c1], k$4)
]] or [[
  local a, b, c, d =
    t0[a >> 24] ~ t1[b >> 16 & 0xFF] ~ t2[c >> 8 & 0xFF] ~ t3[d & 0xFF] ~ k$1,
    t0[b >> 24] ~ t1[c >> 16 & 0xFF] ~ t2[d >> 8 & 0xFF] ~ t3[a & 0xFF] ~ k$2,
    t0[c >> 24] ~ t1[d >> 16 & 0xFF] ~ t2[a >> 8 & 0xFF] ~ t3[b & 0xFF] ~ k$3,
    t0[d >> 24] ~ t1[a >> 16 & 0xFF] ~ t2[b >> 8 & 0xFF] ~ t3[c & 0xFF] ~ k$4
]]

local function rounds(first, last)
  local source = ""
  for number = first, last do
    source = source .. ROUND:gsub("%$(%d)", function(place) return 4 * number + tonumber(place) end)
  end
  return source
end

local KEY_WORDS = {}
for place = 1, 44 do
  KEY_WORDS[place] = "k" .. place
end

-- Takes a schedule's words, and gives a function that encrypts the XOR of two blocks, as chaining
-- needs. Most of the plug-in's time is spent there. Ten rounds in a row take a fifth less than a
-- loop, and a variable is read faster than a table.
local cipher_of = assert(load([[
  local xor3, xor5, mixing0, mixing1, mixing2, mixing3, last0, last1, last2, last3 = ...
  return function(]] .. table.concat(KEY_WORDS, ", ") .. [[) return function(a, b, c, d, e, f, g, h)
    local xor, t0, t1, t2, t3 = xor5, mixing0, mixing1, mixing2, mixing3
    local a, b, c, d = xor3(a, e, k1), xor3(b, f, k2), xor3(c, g, k3), xor3(d, h, k4)
]] .. rounds(1, 9) .. [[
    t0, t1, t2, t3 = last0, last1, last2, last3
]] .. rounds(10, 10) .. [[
    return a, b, c, d
  end end
]], "=aes"))(xor3, xor5, MIXING[1], MIXING[2], MIXING[3], MIXING[4], table.unpack(LAST))

local function rotate_and_substitute(value)
  return word(S[floor(value / 0x10000) % 0x100], S[floor(value / 0x100) % 0x100], S[value % 0x100],
    S[floor(value / 0x1000000)])
end

local function increment(a, b, c, d)
  d = (d + 1) % WORD
  if d == 0 then
    c = (c + 1) % WORD
    if c == 0 then
      b = (b + 1) % WORD
      if b == 0 then a = (a + 1) % WORD end
    end
  end
  return a, b, c, d
end

-- By how many of a word's bytes to keep, which may be fewer than none or more than all.
local CUT = {}
for size = -12, 16 do
  CUT[size] = floor(0x100 ^ math.min(math.max(4 - size, 0), 4))
end

-- A block with zeros after its first `size` bytes.
local function front(size, a, b, c, d)
  return a - a % CUT[size], b - b % CUT[size - 4], c - c % CUT[size - 8], d - d % CUT[size - 12]
end

local aes = {}

function aes.key(secret)
  local schedule, constant = { words(secret, 1) }, 1
  for i = 5, 44 do
    local last = schedule[i - 1]
    if i % 4 == 1 then
      last = xor2(rotate_and_substitute(last), constant * 0x1000000)
      constant = double(constant)
    end
    schedule[i] = xor2(schedule[i - 4], last)
  end
  return { encrypt = cipher_of(table.unpack(schedule)) }
end

-- The last block of CBC. `text` is whole blocks.
function aes.cbc_mac(key, text)
  local encrypt, a, b, c, d = key.encrypt, 0, 0, 0, 0
  for at = 1, #text, 16 do
    a, b, c, d = encrypt(a, b, c, d, words(text, at))
  end
  return block(a, b, c, d)
end

-- `text` XOR the key stream that starts from a counter of 16 bytes.
function aes.counter_mode(key, counter, text)
  local output, padded, a, b, c, d = "", text .. bytes.ZEROS[-#text % 16], words(counter, 1)
  for at = 1, #text, 16 do
    if at > 1 then a, b, c, d = increment(a, b, c, d) end
    local e, f, g, h = words(padded, at)
    local i, j, k, l = key.encrypt(a, b, c, d, 0, 0, 0, 0)
    output = output .. block(xor2(e, i), xor2(f, j), xor2(g, k), xor2(h, l))
  end
  return sub(output, 1, #text)
end

-- The plaintext, or nil if the tag is wrong. `blocks` has the first counter, the tag, and then what
-- CCM authenticates, but with `size` bytes of ciphertext for the plaintext. Each part is padded.
function aes.open_ccm(key, blocks, size, tag_size)
  local text_at = #blocks - size - -size % 16 + 1
  local encrypt, a, b, c, d = key.encrypt, 0, 0, 0, 0
  for at = 33, text_at - 1, 16 do
    a, b, c, d = encrypt(a, b, c, d, words(blocks, at))
  end
  local plaintext, n1, n2, n3, n4 = "", words(blocks, 1)
  local m1, m2, m3, m4 = encrypt(n1, n2, n3, n4, 0, 0, 0, 0)
  for at = 0, size - 1, 16 do
    n1, n2, n3, n4 = increment(n1, n2, n3, n4)
    local e, f, g, h = words(blocks, text_at + at)
    local i, j, k, l = encrypt(n1, n2, n3, n4, 0, 0, 0, 0)
    e, f, g, h = xor2(e, i), xor2(f, j), xor2(g, k), xor2(h, l)
    if size - at < 16 then e, f, g, h = front(size - at, e, f, g, h) end
    a, b, c, d = encrypt(a, b, c, d, e, f, g, h)
    plaintext = plaintext .. block(e, f, g, h)
  end
  local e, f, g, h = words(blocks, 17)
  a, b, c, d = front(tag_size, xor3(a, e, m1), xor3(b, f, m2), xor3(c, g, m3), xor3(d, h, m4))
  return a + b + c + d == 0 and sub(plaintext, 1, size) or nil
end

return aes
