-- The first pattern of package.path that names a module wins.
local original = package.path
for _, path in ipairs {
  "./patched/?.lua;" .. original,
  original .. ";patched/?.lua",
  "absent/?.lua;" .. original .. ";patched/?.lua",
  "patched/?.lua",
  arg[0]:gsub("[^/]*$", "") .. "patched/?.lua;" .. original,
} do
  package.path, package.loaded.codec = path, nil
  io.write(require "codec", " ")
end
