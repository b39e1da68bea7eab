-- Who wins, in the working folder and beside the program. Both have a file of each packed one's name.
local here = arg[0]:gsub("[^/]*$", "")
print(io.open("data.txt"):read "*a", io.lines "data.txt"(), dofile "code.lua")
print(io.open(here .. "data.txt"):read "*a", dofile(here .. "code.lua"), select(3, io.open(here .. "data.txt", "a")))
print(select(3, os.remove "only.txt"), select(3, os.rename("only.txt", "other.txt")), io.open("only.txt"):read "*a")
