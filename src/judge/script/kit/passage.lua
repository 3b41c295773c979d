-- The methods of a passage. Its lists are made in passage.rs.
local Passage = {}
Passage.__index = Passage

function Passage:at(i)
  return self.from[i] or math.max(#self.text, 1)
end

function Passage:gap(i)
  return self.text:sub((self.to[i - 1] or 0) + 1, (self.from[i] or 0) - 1)
end

-- The pattern is for the accented capitals of Latin-1.
function Passage:capitalised(i)
  local at = self:at(i)
  return self.text:byte(at) ~= self.words[i]:byte() or self.text:find("^\195[\128-\158]", at) ~= nil
end

function Passage:quote(from, to)
  if not self.words[from] then return "" end
  local beyond = self.starts[self.line[math.min(to or from, #self.words)] + 1]
  local lines = self.text:sub(self.starts[self.line[from]], beyond and beyond - 1 or -1)
  return (lines:gsub("%s+", " "):match("^ ?(.-) ?$"))
end

function Passage:slice(from, to)
  return table.move(self.words, from, math.min(to or #self.words, #self.words), 1, {})
end

function Passage:find(phrase)
  local words, first, places = self.words, phrase and phrase[1], {}
  for i = 1, first and #words or 0 do
    if words[i] == first then
      local k = 2
      while phrase[k] and phrase[k] == words[i + k - 1] do k = k + 1 end
      if not phrase[k] then places[#places + 1] = i end
    end
  end
  return places
end

function Passage:first_of(set, from, to)
  for i = math.max(from, 1), math.min(to or #self.words, #self.words) do
    if set[self.words[i]] then return i end
  end
end

function Passage:line_start(i)
  return self.first_words[self.line[i]] or i
end

function Passage:line_end(i)
  return self.last_words[self.line[i]] or i
end

function Passage:start_of(pause, i)
  while i > 1 and self.pause[i] < pause do i = i - 1 end
  return i
end

function Passage:end_of(pause, i)
  while self.pause[i + 1] and self.pause[i + 1] < pause do i = i + 1 end
  return i
end

function Passage:claim(fact, from, to)
  for i = from, to do self.used[i] = self.used[i] or fact end
end

return Passage
