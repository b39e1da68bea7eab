-- Names, arguments and results of modules.
for _, name in ipairs {
  "plain",
  "a.b.c",
  "a/b/c",
  "foo",
  "foo.init",
  "foo/init",
  "both",
  "größe.été",
  "empty",
  "long",
} do
  print(name, require(name))
  print(name, require(name))
end

package.preload["a.shadowed"] = function() return "preload" end
print((require "a.shadowed"))

-- The list of places tried is longer with a bundle, but has the same shape.
local _, message = pcall(require, "no.such")
print(message:match("^[^\n]*\n[^\n]*"))
print(message:find("\n\t\n"), message:find("\n[^\t]"), message:find("'no "), message:find("'no/such/init.lua'") ~= nil)

print(pcall(require, "faulty"))
print(pcall(require, "faulty"))
print(pcall(require, "malformed"))
print((pcall(require, "a")))

-- A program may add folders of its own to the path.
package.path = "/a/b/?.lua;../a/b/?.lua;;./a/b/?.lua;" .. package.path
print(require "c")
