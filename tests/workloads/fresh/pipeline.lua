-- Stresses alt, tuples and function references: two sources merged into a chain of stages.
local wrap, yield = coroutine.wrap, coroutine.yield

local ITEMS = 50000

local function scale(weight, value)
  return weight, value * 7 % 1009
end

local function swap(weight, value)
  return value % 13, weight + value
end

local function source(weight)
  return wrap(function()
    for i = 0, ITEMS - 1 do
      yield(weight, i)
    end
  end)
end

-- A coroutine is always ready, so taking turns stands in for alt.
local function merge(left, right)
  return wrap(function()
    for _ = 1, ITEMS do
      yield(left())
      yield(right())
    end
  end)
end

local function stage(step, receive)
  return wrap(function()
    for _ = 1, 2 * ITEMS do
      yield(step(receive()))
    end
  end)
end

-- The total does not depend on the order in which the items arrive.
local function run(weight)
  local receive = merge(source(weight), source(weight + 1))
  for _, step in ipairs({ scale, swap, scale }) do
    receive = stage(step, receive)
  end
  local total = 0
  for _ = 1, 2 * ITEMS do
    local w, value = receive()
    total = total + w * value
  end
  return total
end

local reps = tonumber(arg[1]) or 10
local check = 0
for rep = 0, reps - 1 do
  check = (check * 31 + run(rep)) % 1000003
end
print(string.format("pipeline %d", check))
