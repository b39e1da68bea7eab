-- Finds modules by a full path that it builds from arg[0].
local here = os.getenv "PWD" .. "/" .. arg[0]:gsub("[^/]*$", "")
package.path = here .. "lib/?.lua;" .. package.path
print(pcall(require, "deep.word") and package.loaded["deep.word"], io.open(here .. "main.lua") ~= nil)
if not package.searchpath then return end
for _, name in ipairs { "deep.word", "beside", "on_disk", "absent" } do
  local path = package.searchpath(name, package.path)
  io.write(path and dofile(path) or "-", " ")
end
print((package.searchpath("deep:word", "lib/?.lua", ":", "/")))
