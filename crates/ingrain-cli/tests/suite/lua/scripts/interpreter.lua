-- Starts arg[-1] as it would start Lua.
if ... then return print("again", arg[0], ...) end
os.execute(arg[-1] .. " -e 'print(42)'")
io.write(io.popen("'" .. arg[-1] .. "' -e 'x = 1' -e 'y = x + 1' ../other.lua a b"):read "*a")
os.execute(arg[-1] .. " -e 'print((require \"word\"))'")
os.execute("echo 'print(x, ...)' | " .. arg[-1] .. " -e x=3 - c")
os.execute(arg[-1] .. " " .. arg[0] .. " d")
os.execute(arg[-1] .. " -e 'os.exit(3)'; echo $?")
os.execute(arg[-1] .. " -e 'error(\"wrong\")' 2> /dev/null; echo $?")
os.execute(arg[-1] .. " -e '' missing.lua 2> /dev/null; echo $?")
os.execute("env | grep INGRAIN_LUA")
