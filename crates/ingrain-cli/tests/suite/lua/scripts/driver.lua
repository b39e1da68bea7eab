-- Answers one question for driver.c. `numbers` maps the text of each status to its number.
local verb, path, numbers = ...
local ingrain = require "ingrain"
local function hex(text)
  return (text:gsub(".", function(c) return ("%02x"):format(c:byte()) end))
end
local result, message = (verb == "open" and ingrain.read or ingrain.list)(path)
if not result then return numbers[message:match ".*: (.*)"] end
if verb == "open" then return assert(ingrain.exists(path)) and "0", result end
local folder = path:gsub("^/", ""):gsub("[^/]$", "%0/")
for i, entry in ipairs(result) do
  local name, slash = entry:match "^(.-)(/?)$"
  result[i] = (";%s =%s =%s"):format(slash == "" and "file" or "folder", hex(folder .. name), hex(name))
end
return "0" .. table.concat(result)
