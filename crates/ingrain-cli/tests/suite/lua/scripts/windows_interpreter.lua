-- Starts the interpreter through cmd.exe, and fails if that runs this script again.
if ... then os.exit(9) end
os.execute(arg[-1] .. [[ -e "io.write(42)"]])
