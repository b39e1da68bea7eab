#!/usr/bin/env node
// Starts the ingrain for this machine, which lies in a folder beside this file.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const path = require("node:path");

const isWindows = process.platform === "win32";
// Windows on Arm runs x64 programs.
const platform = `${process.platform}-${isWindows ? "x64" : process.arch}`;
const program = path.join(__dirname, platform, isWindows ? "ingrain.exe" : "ingrain");

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// It must get the chance to remove its temporary files. On Windows the console tells it, and `kill` would not.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => isWindows || child.kill(signal));
}
child.on("error", (error) => {
  const reason = error.code === "ENOENT" ? `this package has no program for ${platform}` : error.message;
  console.error(`ingrain: ${reason}`);
  process.exit(1);
});
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
