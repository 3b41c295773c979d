-- Runs before every script. It takes away whatever could differ between two runs or hide an error,
-- and returns the helpers that labcheck builds runs and cases with.
local next, type, rawset, sort, concat, move = next, type, rawset, table.sort, table.concat, table.move

collectgarbage, dofile, load, loadfile, pcall, xpcall, warn = nil
math.random, math.randomseed, string.dump = nil

local function ascending(a, b) return a < b end

-- Lua's own sort picks its pivots by the clock above 100 items, which would shuffle ties.
local function merge_sort(list, before)
  local count = #list
  if count <= 100 then return sort(list, before) end
  before = before or ascending
  local half = count // 2
  local left, right = move(list, 1, half, 1, {}), move(list, half + 1, count, 1, {})
  merge_sort(left, before)
  merge_sort(right, before)
  local l, r = 1, 1
  for i = 1, count do
    if r > count - half or (l <= half and not before(right[r], left[l])) then
      list[i], l = left[l], l + 1
    else
      list[i], r = right[r], r + 1
    end
  end
end
table.sort = merge_sort

function pairs(t)
  if type(t) ~= "table" then error("pairs needs a table, and got " .. type(t), 2) end
  local keys, strings, others = {}, {}, {}
  for key in next, t do
    local kind = type(key)
    if kind == "number" then keys[#keys + 1] = key
    elseif kind == "string" then strings[#strings + 1] = key
    elseif kind ~= "boolean" then others[#others + 1] = key end
  end
  sort(keys)
  sort(strings)
  move(strings, 1, #strings, #keys + 1, keys)
  keys[#keys + 1] = false
  keys[#keys + 1] = true
  move(others, 1, #others, #keys + 1, keys)
  local at, count = 0, #keys
  return function()
    while at < count do
      at = at + 1
      local key = keys[at]
      local value = rawget(t, key)
      if value ~= nil then return key, value end
    end
  end
end

-- A run's text is joined only when it is asked for, and kept once the run is over.
local run = {}
function run.__index(self, key)
  if key ~= "text" then return nil end
  local texts = {}
  for i, turn in ipairs(self.turns) do texts[i] = turn.text end
  local text = concat(texts, "\n")
  if self.ending then rawset(self, "text", text) end
  return text
end

return run
