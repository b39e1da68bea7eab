-- Starts itself with arguments that are its own.
print(...)
if ... == "-e" then os.execute(arg[-1] .. " input.lua -e 1") end
if ... == "input.lua" then os.execute(arg[-1] .. " --worker 2") end
