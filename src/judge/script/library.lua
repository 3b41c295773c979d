-- The part of the script API that only handles a script's own tables and functions.
local lab = ...

local list = {}
lab.list = list

function list.filter(items, wanted)
  local kept = {}
  for _, item in ipairs(items) do
    if wanted(item) then kept[#kept + 1] = item end
  end
  return kept
end

function list.find(items, wanted)
  for index, item in ipairs(items) do
    if wanted(item) then return item, index end
  end
  return nil
end

function list.map(items, change)
  local changed = {}
  for index, item in ipairs(items) do changed[#changed + 1] = change(item, index) or nil end
  return changed
end

function list.field(items, key)
  return list.map(items, function(item) return item[key] end)
end

function list.slice(items, from, to)
  return table.move(items, math.max(from, 1), math.min(to or #items, #items), 1, {})
end

function list.append(items, more)
  return table.move(more, 1, #more, #items + 1, items)
end

function list.set(items)
  local set = {}
  if type(items) == "string" then
    for word in items:gmatch("%S+") do set[word] = true end
  else
    for _, item in ipairs(items) do set[item] = true end
  end
  return set
end

function list.unique(items)
  local seen = {}
  return list.filter(items, function(item)
    local is_new = not seen[item]
    seen[item] = true
    return is_new
  end)
end

function list.prose(items)
  if #items < 2 then return items[1] or "" end
  return table.concat(items, ", ", 1, #items - 1) .. " and " .. items[#items]
end

function lab.screen(run, first, last)
  local texts = list.field(list.slice(run.turns, first, last), "text")
  local text = #texts == 1 and texts[1] or table.concat(texts, "\n")
  return {run = run, first = first, last = last or #run.turns, text = text}
end

function lab.point(finding, screen, at)
  local turns, turn = screen.run.turns, math.min(screen.first, #screen.run.turns)
  at = at or 1
  while turn < math.min(screen.last, #turns) and at > #turns[turn].text + 1 do
    at, turn = at - #turns[turn].text - 1, turn + 1
  end
  finding.run, finding.turn, finding.at = screen.run, turn, at
  return finding
end

local reported = {}

function lab.report(id, finding)
  if not finding then return end
  if finding == true then return lab.pass(id) end
  local status = (finding.doubt or finding.question) and "review" or "fail"
  if reported[id] ~= "fail" then reported[id] = status end
  if not finding.doubt then return lab[status](id, finding) end
  -- A question would take the misreading for granted.
  local doubted = {message = finding.doubt .. " " .. finding.message}
  for _, key in ipairs{"expected", "appeared", "run", "turn", "at"} do doubted[key] = finding[key] end
  lab.review(id, doubted)
end

function lab.reported(id)
  return reported[id]
end

function lab.claims(test)
  local open, trials, count = test.claims, {}, 0
  local function stays_open(claim, sample)
    local holds, tried = claim.holds(sample)
    trials[claim] = (trials[claim] or 0) + (not holds and tried or 1)
    return not holds
  end
  local function is_refuted(claim)
    local counts = {hits = 0, trials = trials[claim], fair = claim.chance, faulty = 0, false_alarm = test.false_alarm}
    return lab.sequential(counts) == "fail"
  end
  while open[1] do
    count = count + 1
    local sample = test.sample(count)
    if not sample then return nil end
    open = list.filter(open, function(claim) return stays_open(claim, sample) end)
    local refuted = list.find(open, is_refuted)
    if refuted then return "fail", refuted, count end
  end
  return "pass"
end
