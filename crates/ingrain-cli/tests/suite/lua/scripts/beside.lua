-- Reads files from the folder of arg[0], or from the one in its argument.
local here = ... or arg[0]:gsub("[^/]*$", "")
package.path = here .. "lib/?.lua"
print((require "word"), io.open(here .. "data.txt"):read "*a", dofile(here .. "lib/word.lua"))
