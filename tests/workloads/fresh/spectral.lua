-- Stresses small calls, conversions and division: the spectral norm of an infinite matrix.
local N = 150

local function entry(i, j)
  return 1.0 / ((i + j - 2) * (i + j - 1) * 0.5 + i)
end

local function times(x, y)
  for i = 1, N do
    local sum = 0.0
    for j = 1, N do
      sum = sum + entry(i, j) * x[j]
    end
    y[i] = sum
  end
end

local function transposed(x, y)
  for i = 1, N do
    local sum = 0.0
    for j = 1, N do
      sum = sum + entry(j, i) * x[j]
    end
    y[i] = sum
  end
end

local function norm()
  local u, v, t = {}, {}, {}
  for i = 1, N do
    u[i] = 1.0
  end
  for _ = 1, 10 do
    times(u, t)
    transposed(t, v)
    times(v, t)
    transposed(t, u)
  end
  local uv, vv = 0.0, 0.0
  for i = 1, N do
    uv = uv + u[i] * v[i]
    vv = vv + v[i] * v[i]
  end
  return math.sqrt(uv / vv)
end

local reps = tonumber(arg[1]) or 10
local sum = 0.0
for _ = 1, reps do
  sum = sum + norm()
end
print(string.format("spectral %.8f", sum))
