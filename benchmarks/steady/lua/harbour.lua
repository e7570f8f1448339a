local Heap = {}
Heap.__index = Heap

function Heap.new(before) return setmetatable({size = 0, before = before}, Heap) end

function Heap:push(item)
  local i = self.size + 1
  self.size = i
  while i > 1 and self.before(item, self[math.floor(i / 2)]) do
    self[i] = self[math.floor(i / 2)]
    i = math.floor(i / 2)
  end
  self[i] = item
end

function Heap:pop()
  local first, last, i = self[1], self[self.size], 1
  self[self.size] = nil
  self.size = self.size - 1
  while 2 * i <= self.size do
    local child = 2 * i
    if child < self.size and self.before(self[child + 1], self[child]) then child = child + 1 end
    if not self.before(self[child], last) then break end
    self[i], i = self[child], child
  end
  if self.size > 0 then self[i] = last end
  return first
end

local Point = {}
local function point(x, y) return setmetatable({x = x, y = y}, Point) end
Point.__sub = function(a, b) return point(a.x - b.x, a.y - b.y) end
Point.__len = function(p) return math.sqrt(p.x * p.x + p.y * p.y) end

return function(text)
  local arrivals = Heap.new(function(a, b) return a.time < b.time end)
  local port, n = point(40, 25), 0
  for name in text:gmatch("%a+") do
    n = n + 1
    arrivals:push({name = name, time = #(point(n * 37 % 101, n * 53 % 89) - port) + n / 4096, load = name:byte(-1)})
  end
  local cargo, names = {}, {}
  while arrivals.size > 0 do
    local ship = arrivals:pop()
    if not cargo[ship.name] then names[#names + 1] = ship.name end
    cargo[ship.name] = (cargo[ship.name] or 0) + ship.load
  end
  table.sort(names, function(a, b) return cargo[a] > cargo[b] or cargo[a] == cargo[b] and a < b end)
  for i, name in ipairs(names) do names[i] = name:sub(1, 1):upper() .. name:sub(2) .. "=" .. cargo[name] end
  return table.concat(names, ",")
end
