-- Starts itself once more, with the same arguments.
if os.getenv "X" then return print(...) end
os.execute("X=1 " .. arg[-1] .. " " .. table.concat(arg, " "))
