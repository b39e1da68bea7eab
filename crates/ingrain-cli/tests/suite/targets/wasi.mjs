// Runs a WASI command: wasi.mjs MODULE. Its output goes through a file, since a pipe may take only part of a write.
import { openSync, readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1", returnOnExit: true, stdout: openSync("wasi.out", "w") });
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
process.stdout.write(readFileSync("wasi.out"));
