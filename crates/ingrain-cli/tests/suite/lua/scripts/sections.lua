-- Modules in the sections of a Mach-O image, and names that only resemble theirs.
for _, name in ipairs { "foo", "foo.bar", "sixteen.letters_" } do
  print(require(name))
end
print(select(2, pcall(require, "broken")))
for _, name in ipairs { "fo", "sixteen/letters_", "elsewhere", "sixteen.letters_more", "__text" } do
  assert(select(2, pcall(require, name)):find("no section 'Lua," .. name .. "'", 1, true))
end
