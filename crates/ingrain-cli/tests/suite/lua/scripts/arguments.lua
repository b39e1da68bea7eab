print(select("#", ...), ...)
print(#arg, arg[-2], arg[-1], arg[0], arg[1], arg[2], arg[3], arg[4])
print(debug.getinfo(1, "S").source, io.read "*a")
print(FROM_INIT, _VERSION >= "Lua 5.4" and collectgarbage "incremental")
