-- Stresses global variables, remainders and case: the game of life on a torus.
local GENERATIONS = 40

local width, height = 96, 64
local cells, spare = {}, {}
local births = 0

local function neighbours(x, y)
  local n = -cells[y * width + x + 1]
  for dy = -1, 1 do
    local row = (y + dy) % height * width + 1
    for dx = -1, 1 do
      n = n + cells[row + (x + dx) % width]
    end
  end
  return n
end

local function generation()
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      local at = y * width + x + 1
      local n = neighbours(x, y)
      if n == 2 then
        spare[at] = cells[at]
      elseif n == 3 then
        spare[at] = 1
        births = births + 1 - cells[at]
      else
        spare[at] = 0
      end
    end
  end
  cells, spare = spare, cells
end

local reps = tonumber(arg[1]) or 10
local seed = 1
for _ = 1, reps do
  for i = 1, width * height do
    seed = seed * 75 % 65537
    cells[i] = seed % 2
  end
  for _ = 1, GENERATIONS do
    generation()
  end
end
print(string.format("life %d", births))
