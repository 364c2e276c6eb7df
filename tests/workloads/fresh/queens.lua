-- Stresses backtracking with arrays as arguments: every way to place ten queens.
local N = 10

local function place(row, columns, rising, falling)
  if row == N then
    return 1
  end
  local ways = 0
  for c = 1, N do
    if not columns[c] and not rising[row + c] and not falling[row - c + N + 1] then
      columns[c], rising[row + c], falling[row - c + N + 1] = true, true, true
      ways = ways + place(row + 1, columns, rising, falling)
      columns[c], rising[row + c], falling[row - c + N + 1] = false, false, false
    end
  end
  return ways
end

local function flags(n)
  local t = {}
  for i = 1, n do
    t[i] = false
  end
  return t
end

local reps = tonumber(arg[1]) or 10
local ways = 0
for _ = 1, 3 * reps do
  ways = ways + place(0, flags(N), flags(2 * N), flags(2 * N))
end
print(string.format("queens %d", ways))
