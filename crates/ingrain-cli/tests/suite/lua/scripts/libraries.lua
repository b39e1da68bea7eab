-- Prints each C module's value, or why it does not load.
package.cpath = "clib/?.so;" .. package.cpath
for _, name in ipairs { "one", "one.inner", "deep.two", "three", "lacking", "junk" } do
  print((select(2, pcall(require, name))))
end
