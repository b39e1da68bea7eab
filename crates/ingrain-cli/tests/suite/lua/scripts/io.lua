-- Reading data through the io library.
local function show(...)
  for i = 1, select("#", ...) do
    io.write(("%q "):format(tostring((select(i, ...)))))
  end
  print()
end

for _, path in ipairs { "data/lines.txt", "./data/long.txt", "data/bytes.bin", "empty.lua" } do
  local file = assert(io.open(path, "rb"))
  show(io.type(file), file:read(0), file:read("*n", "*n"))
  show(file:read "*l", file:read(3), file:seek "cur", file:seek("end"), file:read(0), file:read "*a")
  show(file:seek "set", #file:read "*a", (file:write "x"))
  show(file:close(), io.type(file), pcall(file.read, file))

  local count = 0
  for line in io.lines(path) do
    count = count + #line + 1
  end
  show(count)
end

local next_line = io.lines "data/lines.txt"
show(select("#", io.lines "data/lines.txt"))
repeat
  local line = next_line()
  show(line)
until not line
show(pcall(function() next_line() end))
for first, rest in io.lines("data/lines.txt", 1, "*l") do
  show(first, rest)
end

io.input(io.open "data/lines.txt")
show(io.read(), io.lines()(), io.close(io.input()))

-- A handle outlives collections, and so do its bytes.
local kept = io.open "data/long.txt"
for _ = 1, 100 do
  io.open("data/long.txt"):read(1)
  collectgarbage()
end
show(kept:read "*a")

show(io.open "data/missing.txt")
show(io.open "/data/lines.txt")
show(pcall(function() io.lines "data/missing.txt" end))
show(pcall(function() io.open() end))
show(pcall(function() return io.type(io.open("data/missing.txt", "?")) end))

local written = assert(io.open("written.txt", "w"))
written:write "on the disk"
written:close()
show(io.open("written.txt"):read "*a", io.lines "written.txt"(), os.remove "written.txt")
