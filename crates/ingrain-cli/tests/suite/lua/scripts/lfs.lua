-- LuaFileSystem, on files and folders that are embedded and on those that are not.
local lfs = require "lfs"

local function walk(folder)
  local names = {}
  for name in lfs.dir(folder) do
    names[#names + 1] = name
  end
  table.sort(names)
  for _, name in ipairs(names) do
    local path = folder .. "/" .. name
    local found = assert(lfs.attributes(path))
    print(path, found.mode, found.mode == "file" and found.size, lfs.symlinkattributes(path, "mode"))
    if found.mode == "directory" and name:sub(1, 1) ~= "." then walk(path) end
  end
end

walk "a"
print(lfs.mkdir "a/b/made", lfs.mkdir "foo")
io.open("a/b/c.lua", "w"):close()
io.open("a/b/made/new.txt", "w"):close()
walk "./a"

print(lfs.attributes(lfs.currentdir() .. "/data/lines.txt", "size"), lfs.attributes("data/", {}).mode)
print(lfs.attributes "data/missing.txt")
print(
  lfs.attributes "data/lines.txt/" == nil,
  (pcall(lfs.dir, "missing")),
  (pcall(lfs.attributes, "long.lua", "colour"))
)
local _, folder = lfs.dir "saved"
print(type(folder:next()), folder:close())
