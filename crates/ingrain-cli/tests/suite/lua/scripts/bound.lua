-- Ends the script if it has started too often.
local starts = assert(io.open("starts", "a"))
starts:write "x"
starts:flush()
if starts:seek "end" > 12 then os.exit(9) end
starts:close()
io.stdout:setvbuf "no"
