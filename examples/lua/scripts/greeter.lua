local ingrain = require "ingrain"

return function(name)
  local template = assert(ingrain.read "greeting.txt")
  io.write((template:gsub("%u+", { NAME = name })))
end
