-- Integers and byte strings, alike in Lua 5.2 (doubles and bit32) and later (integer operators).

local byte, char = string.byte, string.char

local bytes = {}

-- Lua looks every short string that it makes up in one big table, so joining these is faster than
-- packing a number first.
bytes.CHAR = {}
for value = 0, 0xFF do
  bytes.CHAR[value] = char(value)
end

-- By length, up to a block's.
bytes.ZEROS = {}
for size = 0, 16 do
  bytes.ZEROS[size] = ("\0"):rep(size)
end

-- Each `xor` takes that many unsigned 32-bit words. `words` reads four big-endian ones from a
-- position, and `block` writes them.
if _VERSION == "Lua 5.2" then
  bytes.xor2, bytes.xor3, bytes.xor5 = bit32.bxor, bit32.bxor, bit32.bxor

  function bytes.block(a, b, c, d)
    local a3, a2, a1 = a % 0x1000000, a % 0x10000, a % 0x100
    local b3, b2, b1 = b % 0x1000000, b % 0x10000, b % 0x100
    local c3, c2, c1 = c % 0x1000000, c % 0x10000, c % 0x100
    local d3, d2, d1 = d % 0x1000000, d % 0x10000, d % 0x100
    return char((a - a3) / 0x1000000, (a3 - a2) / 0x10000, (a2 - a1) / 0x100, a1,
      (b - b3) / 0x1000000, (b3 - b2) / 0x10000, (b2 - b1) / 0x100, b1,
      (c - c3) / 0x1000000, (c3 - c2) / 0x10000, (c2 - c1) / 0x100, c1,
      (d - d3) / 0x1000000, (d3 - d2) / 0x10000, (d2 - d1) / 0x100, d1)
  end

  function bytes.words(text, at)
    local a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p = byte(text, at, at + 15)
    return ((a * 0x100 + b) * 0x100 + c) * 0x100 + d, ((e * 0x100 + f) * 0x100 + g) * 0x100 + h,
      ((i * 0x100 + j) * 0x100 + k) * 0x100 + l, ((m * 0x100 + n) * 0x100 + o) * 0x100 + p
  end
else
  bytes.xor2 = load("return function(a, b) return a ~ b end")()
  bytes.xor3 = load("return function(a, b, c) return a ~ b ~ c end")()
  bytes.xor5 = load("return function(a, b, c, d, e) return a ~ b ~ c ~ d ~ e end")()

  function bytes.block(a, b, c, d)
    return (">I4I4I4I4"):pack(a, b, c, d)
  end

  function bytes.words(text, at)
    local a, b, c, d = (">I4I4I4I4"):unpack(text, at)
    return a, b, c, d
  end
end

function bytes.pack16(value)
  local low = value % 0x100
  return char((value - low) / 0x100, low)
end

-- Offsets count from 0, as Wireshark's do.
function bytes.big_endian(text, offset, size)
  local value = 0
  for i = offset + 1, offset + size do
    value = value * 0x100 + byte(text, i)
  end
  return value
end

function bytes.has_bit(value, mask)
  return value % (2 * mask) >= mask
end

function bytes.from_hex(text)
  return (text:gsub("..", function(pair) return char(tonumber(pair, 16)) end))
end

return bytes
