-- Stresses big and byte arithmetic: a factorial in long multiplication, and its Adler-32 sum.
local floor = math.floor
local N = 2500
local RADIX = 1000000

-- Limbs of six decimal digits, least significant first.
local function factorial(n)
  local limbs = { 1 }
  for k = 2, n do
    local carry = 0
    for i = 1, #limbs do
      local t = limbs[i] * k + carry
      limbs[i] = t % RADIX
      carry = floor(t / RADIX)
    end
    if carry > 0 then
      limbs[#limbs + 1] = carry
    end
  end
  return limbs
end

local function decimal(limbs)
  local parts = {}
  for i = #limbs, 1, -1 do
    parts[#parts + 1] = string.format("%06d", limbs[i])
  end
  return table.concat(parts)
end

local function adler(text)
  local a, b = 1, 0
  for i = 1, #text do
    a = (a + text:byte(i)) % 65521
    b = (b + a) % 65521
  end
  return b * 65536 + a
end

local reps = tonumber(arg[1]) or 10
local check = 0
for rep = 0, reps - 1 do
  check = (check * 31 + adler(decimal(factorial(N + rep % 10)))) % 1000003
end
print(string.format("bignum %d", check))
