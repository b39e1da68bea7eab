-- Prints the names in the working folder.
local names = {}
for name in require("lfs").dir "." do
  names[#names + 1] = name
end
table.sort(names)
print(table.concat(names, " "))
