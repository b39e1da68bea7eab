-- Prints the name and the text of the file in its argument, and makes a file whose name is not ASCII.
io.write(..., " ", assert(io.open(...)):read "a")
io.open("né 😀", "w"):close()
