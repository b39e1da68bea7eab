-- Paths with backslashes, and text and binary modes.
io.write(require "lib.name", " ", ..., " ", #io.open("data\\crlf.txt"):read "a", " ")
io.write(#io.open("data/crlf.txt", "rb"):read "a", " ", io.lines "data/crlf.txt"(), " ")
io.write(tostring(io.open("data/crlf.txt"):write "x"))
os.exit(5)
