-- Stresses swaps in small int arrays: pancake flips over every permutation.
local N = 8

local function flips(perm, work)
  for i = 1, N do
    work[i] = perm[i]
  end
  local count = 0
  local k = work[1]
  while k ~= 1 do
    local i = 1
    while i < k do
      work[i], work[k] = work[k], work[i]
      i, k = i + 1, k - 1
    end
    count = count + 1
    k = work[1]
  end
  return count
end

-- Heap's algorithm: each permutation is one swap from the last.
local function fannkuch()
  local perm, work, turns = {}, {}, {}
  for i = 1, N do
    perm[i], work[i], turns[i] = i, 0, 1
  end
  local total, most = 0, 0
  local i = 2
  while i <= N do
    if turns[i] < i then
      local j = 1
      if i % 2 == 0 then
        j = turns[i]
      end
      perm[i], perm[j] = perm[j], perm[i]
      local n = flips(perm, work)
      total = total + n
      if n > most then
        most = n
      end
      turns[i] = turns[i] + 1
      i = 2
    else
      turns[i] = 1
      i = i + 1
    end
  end
  return total, most
end

local reps = tonumber(arg[1]) or 10
local check = 0
for _ = 1, 2 * reps do
  local total, most = fannkuch()
  check = (check * 31 + total + most) % 1000003
end
print(string.format("fannkuch %d", check))
