-- Each released function of the module. Names are only ever added.
local ingrain = require "ingrain"
for _, name in ipairs { "exists", "hook_io", "list", "load", "read", "reload" } do
  assert(type(ingrain[name]) == "function", name)
end
print(require "linked_in")
