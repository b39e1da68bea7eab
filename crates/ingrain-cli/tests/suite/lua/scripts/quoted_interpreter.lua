-- Starts the interpreter by a full path, quoted for the shell.
os.execute("$PWD/'" .. arg[-1]:gsub("'", [['\'']]) .. "' -e 'print(42)'")
