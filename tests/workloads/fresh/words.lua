-- Stresses sprint, tokenize and string comparison: word frequencies in a search tree.
local LINES = 12000

local stems = { "alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "yew" }

local function tally(w, text)
  while text ~= w.text do
    if text < w.text then
      if not w.left then
        w.left = { text = text, count = 0 }
      end
      w = w.left
    else
      if not w.right then
        w.right = { text = text, count = 0 }
      end
      w = w.right
    end
  end
  w.count = w.count + 1
end

local function digest(w, check)
  if not w then
    return check
  end
  check = digest(w.left, check)
  return digest(w.right, (check * 31 + w.count * #w.text) % 1000003)
end

local reps = tonumber(arg[1]) or 10
local check, seed = 0, 1
for _ = 1, reps do
  local root = { text = "m", count = 0 }
  for i = 0, LINES - 1 do
    seed = seed * 75 % 65537
    local line = string.format("%s %s%d, %x and %s.",
      stems[seed % 11 + 1], stems[seed % 7 + 1], seed % 50, seed % 251, stems[i % 11 + 1])
    for word in line:gmatch("[^ ,.]+") do
      tally(root, word)
    end
  end
  check = digest(root, check)
end
print(string.format("words %d", check))
