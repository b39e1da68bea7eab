-- dofile and loadfile, on files that are embedded and on those that are not.
for _, path in ipairs {
  "plain.lua",
  "./plain.lua",
  "a/../plain.lua",
  "a//b/./c.lua",
  "malformed.lua",
  "faulty.lua",
  "missing.lua",
  "/plain.lua",
  "../plain.lua",
} do
  print(path, pcall(dofile, path))
  local chunk, message = loadfile(path)
  print(path, type(chunk), message)
end
print(dofile "several.lua")
print(loadfile "several.lua"(1, 2))
print(loadfile("global.lua", "t", { value = "private" })())
print(pcall(loadfile("global.lua", "t", nil)))
print(type(loadfile("plain.lua", "b")), select(2, loadfile("plain.lua", "b")))
print(type(loadfile("saved/bytecode.lua", "t")), select(2, loadfile("saved/bytecode.lua", "t")))
print(pcall(function() return type(loadfile("plain.lua", "B")) end))
print(pcall(function() dofile({}) end))
print(pcall(function() loadfile({}) end))

local thread = coroutine.create(function() return dofile "yields.lua" end)
print(coroutine.resume(thread))
print(coroutine.resume(thread, "resumed"))

print(xpcall(function() dofile "faulty.lua" end, debug.traceback))
print(xpcall(function() dofile "missing.lua" end, debug.traceback))
