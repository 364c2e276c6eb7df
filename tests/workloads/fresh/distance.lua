-- Stresses string indexing and arrays of arrays: edit distance by dynamic programming.
local byte = string.byte
local LENGTH = 800

local seed = 1

local function strand()
  local letters = {}
  for i = 1, LENGTH do
    seed = seed * 75 % 65537
    letters[i] = ("acgt"):sub(seed % 4 + 1, seed % 4 + 1)
  end
  return table.concat(letters)
end

local function distance(a, b)
  local d = { [0] = {} }
  for j = 0, #b do
    d[0][j] = j
  end
  for i = 1, #a do
    d[i] = { [0] = i }
    local c = byte(a, i)
    for j = 1, #b do
      local best = d[i - 1][j - 1]
      if c ~= byte(b, j) then
        best = best + 1
      end
      if d[i - 1][j] + 1 < best then
        best = d[i - 1][j] + 1
      end
      if d[i][j - 1] + 1 < best then
        best = d[i][j - 1] + 1
      end
      d[i][j] = best
    end
  end
  return d[#a][#b]
end

local reps = tonumber(arg[1]) or 10
local check = 0
for _ = 1, reps do
  local a = strand()
  check = (check * 31 + distance(a, strand())) % 1000003
end
print(string.format("distance %d", check))
