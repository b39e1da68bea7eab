-- Files as editors save them, and bytecode. Each reports its own line.
for name in
  ([[
  bom shebang bom_shebang crlf crlf_shebang cr only_shebang only_bom half_bom
  bytecode shebang_bytecode bom_bytecode cut_bytecode
]]):gmatch("%S+")
do
  print(name, pcall(require, "saved." .. name))
  print(name, pcall(dofile, "saved/" .. name .. ".lua"))
end
