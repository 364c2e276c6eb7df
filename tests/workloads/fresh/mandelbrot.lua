-- Stresses real arithmetic in local variables: escape times over the Mandelbrot set.
local SIZE = 160
local LIMIT = 300

local function escape(cr, ci)
  local zr, zi = 0.0, 0.0
  for n = 0, LIMIT - 1 do
    local rr, ii = zr * zr, zi * zi
    if rr + ii > 4.0 then
      return n
    end
    zi = 2.0 * zr * zi + ci
    zr = rr - ii + cr
  end
  return LIMIT
end

local reps = tonumber(arg[1]) or 10
local check = 0
for rep = 0, reps - 1 do
  for y = 0, SIZE - 1 do
    for x = 0, SIZE - 1 do
      check = (check * 31 + escape((x - rep % 8) / 64.0 - 1.75, y / 64.0 - 1.25)) % 1000003
    end
  end
end
print(string.format("mandelbrot %d", check))
