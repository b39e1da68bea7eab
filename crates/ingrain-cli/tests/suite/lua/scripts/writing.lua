-- Writing to files that are embedded, and into folders that are.
local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read "*a"
  file:close()
  return text
end

local function write(path, mode, text)
  local file = assert(io.open(path, mode))
  assert(file:write(text))
  assert(file:close())
end

write("data/lines.txt", "a", "+appended")
print(read "data/lines.txt")
write("./data/long.txt", "r+b", "over")
print(#read "data/long.txt", io.lines "data/long.txt"(), io.lines "foo/../data/long.txt"())
write("plain.lua", "w", "replaced")
print(read "plain.lua")
write("a/b/new.txt", "w", "new")
print(read "a/b/new.txt")

io.output "foo/init.lua"
io.write "through the default file"
io.close()
io.input "foo/init.lua"
print(io.read "*a")
io.input "global.lua"
print(io.read "*a")

write("draft", "w", "renamed")
print(os.rename("draft", "saved/bom.lua"), read "saved/bom.lua")
print(io.open("nowhere/new.txt", "w"))
print(io.open("both", "w"))
