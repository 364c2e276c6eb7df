-- Stresses value adts in arrays, and methods: shortest paths with a binary heap.
local NODES = 20000
local DEGREE = 5
local FAR = 1000000000

local Heap = {}
Heap.__index = Heap

function Heap:push(e)
  local items = self.items
  local i = self.n + 1
  self.n = i
  while i > 1 do
    local parent = (i - i % 2) / 2
    if items[parent].cost <= e.cost then
      break
    end
    items[i] = items[parent]
    i = parent
  end
  items[i] = e
end

function Heap:pop()
  local items = self.items
  local top, e = items[1], items[self.n]
  local n = self.n - 1
  self.n = n
  local i, child = 1, 2
  while child <= n do
    if child < n and items[child + 1].cost < items[child].cost then
      child = child + 1
    end
    if e.cost <= items[child].cost then
      break
    end
    items[i] = items[child]
    i, child = child, 2 * child
  end
  items[i] = e
  return top
end

local function paths(graph, source)
  local best = {}
  for i = 1, NODES do
    best[i] = FAR
  end
  best[source] = 0
  local heap = setmetatable({ items = {}, n = 0 }, Heap)
  heap:push({ node = source, cost = 0 })
  while heap.n > 0 do
    local at = heap:pop()
    if at.cost <= best[at.node] then
      local edges = graph[at.node]
      for i = 1, #edges do
        local e = edges[i]
        local cost = at.cost + e.cost
        if cost < best[e.node] then
          best[e.node] = cost
          heap:push({ node = e.node, cost = cost })
        end
      end
    end
  end
  return best
end

local reps = tonumber(arg[1]) or 10
local graph = {}
local seed = 1
for i = 1, NODES do
  graph[i] = {}
  for j = 1, DEGREE do
    seed = seed * 75 % 65537
    graph[i][j] = { node = (seed + i - 1) % NODES + 1, cost = seed % 97 + 1 }
  end
end
local check = 0
for rep = 0, reps - 1 do
  local best = paths(graph, rep % NODES + 1)
  for i = 1, NODES do
    check = (check * 31 + best[i]) % 1000003
  end
end
print(string.format("dijkstra %d", check))
