-- Code in other states finds the packed scripts, libraries and data, and no stranger.
local run = require "states"
print(run [[return require "word" .. io.open("data.txt"):read "a" .. tostring((pcall(require, "stranger")))]])
print(run([[return (require "word")]], true))
print(run [[return select(2, require "states" "return 1")]])
