-- `require "ingrain"`, under host.c: the bundles `base` and then `extra`, which has the overlay `live`.
local ingrain = require "ingrain"

local function write(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

local function same(actual, expected)
  if actual ~= expected then error(("%q is not %q"):format(tostring(actual), tostring(expected)), 2) end
end

local function list(folder) return table.concat(assert(ingrain.list(folder)), " ") end

-- The last bundle wins, and the first is still there.
same(require "shared", "extra")
same(require "only_base", "base")
same(ingrain.read "shared.lua", 'return "extra"')
same(ingrain.read "/data/packed.txt", ("packed\0"):rep(1000))
same(list(), "shared.lua data/ only_base.lua")
same(list "data/", "note.txt packed.txt")
same(select(2, ingrain.list "nowhere"), "nowhere: not found")
same(select(2, ingrain.read "nowhere"), "nowhere: not found")
same(select(2, ingrain.load "nowhere"), "nowhere: not found")
same(ingrain.read "shared.lua\0", nil)
same(ingrain.exists "data/packed.txt", true)
same(ingrain.exists "data", false)
same(ingrain.load "only_base.lua"(), "base")
same(select(2, ingrain.load "data/note.txt"):match "^[^ ]*", "data/note.txt:1:")

-- The io library sees nothing until it is asked to.
same(io.open "data/note.txt", nil)
same(loadfile "shared.lua", nil)
local open = io.open
io.open = function(...) return open(...) end
ingrain.hook_io()
local hook = io.open
ingrain.hook_io()
same(io.open, hook)
same(io.open("data/note.txt"):read "*a", "embedded note")

-- The overlay serves modules and data alike, at the next load.
write("live/shared.lua", 'return "edited"')
write("live/data/note.txt", "edited note")
write("live/fresh.lua", 'return "fresh"')
same(require "shared", "extra")
same(ingrain.reload "shared", "edited")
same(require "shared", "edited")
same(dofile "shared.lua", "edited")
same(require "fresh", "fresh")
same(ingrain.exists "fresh.lua", true)
same(ingrain.read "data/note.txt", "edited note")
same(io.lines "data/note.txt"(), "edited note")
same(list(), "shared.lua data/ only_base.lua")

for _, broken in ipairs { "return (", "error 'half done'" } do
  write("live/shared.lua", broken)
  same(select(2, pcall(ingrain.reload, "shared")):match "shared.lua:1:", "shared.lua:1:")
  same(require "shared", "edited")
end
os.remove "live/shared.lua"
same(ingrain.reload "shared", "extra")

-- host.c lies beside the overlay.
same(ingrain.read "../host.c", nil)
same(ingrain.exists "data/../../host.c", false)

-- Memory runs out at each allocation in turn. The leak checker then has the last word.
if limit_allocations then
  write("live/shared.lua", 'return "edited"')
  local function use_everything(limit)
    limit_allocations(limit)
    return assert(ingrain.read "data/packed.txt")
      and assert(ingrain.load "shared.lua")
      and ingrain.reload "shared"
      and assert(io.open "data/packed.txt"):read(1)
      and io.lines "data/note.txt"()
      and ingrain.list()
  end
  local limit = 0
  repeat
    limit = limit + 1
    local finished = pcall(use_everything, limit)
    limit_allocations(-1)
    collectgarbage()
  until finished or limit == 1000
  same(limit > 10 and limit < 1000, true)
end
print "done"
