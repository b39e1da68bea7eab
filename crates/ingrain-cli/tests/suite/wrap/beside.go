// Prints the file `data` that lies beside the program.
package main

import (
	"os"
	"path/filepath"
)

func main() {
	program, _ := os.Executable()
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(program), "data"))
	os.Stdout.Write(data)
}
