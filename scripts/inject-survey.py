#!/usr/bin/env python3
"""Injects data into copies of this system's programs and libraries, and checks that each still loads.

Usage: scripts/inject-survey.py INGRAIN [COUNT]

The originals are only read. A copy is run only if it is on a short list of harmless programs, and then
with --version. The others are mapped and relocated by the loader, which stops before it runs their code.
Each is checked after an injection, after a second one, and after strip; eu-elflint must find nothing new.
The exit status is 1 if any copy behaves differently from its original.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

FOLDERS = ["/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/lib/x86_64-linux-gnu"]
LOADER = "/lib64/ld-linux-x86-64.so.2"
HARMLESS = {"bash", "cat", "cmake", "curl", "diff", "find", "gdb", "git", "grep", "gzip", "ldconfig", "ls", "make"}
HARMLESS |= {"mold", "ninja", "node", "perl", "python3.11", "qemu-arm", "sed", "shellcheck", "sort", "tar", "xz"}
FUSE = "INGRAIN_SURVEY_FUSE"
X86_64 = b"\x3e\x00"
EXECUTABLE, SHARED = b"\x02\x00", b"\x03\x00"


def run(*command: str | Path, env: dict[str, str] | None = None) -> tuple[int, str]:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", env=env, timeout=120, check=False
    )
    return done.returncode, done.stdout + done.stderr


def is_linked_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(20)
    return start[:4] == b"\x7fELF" and start[16:18] in (EXECUTABLE, SHARED) and start[18:] == X86_64


def behaviour(copy: Path) -> tuple[int, str] | None:
    """None if there is no harmless way to try it: the loader would simply run a static program."""
    if copy.name in HARMLESS:
        return run(copy, "--version")
    if "(NEEDED)" not in run("readelf", "-d", copy)[1]:
        return None
    status, trace = run(LOADER, copy, env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_BIND_NOW": "1", "LD_WARN": "1"})
    return status, re.sub(r"0x[0-9a-f]+", "", trace)


def complaints(copy: Path) -> set[str]:
    lines = run("eu-elflint", "-q", "--gnu-ld", copy)[1].splitlines()
    return {re.sub(r"[0-9 ]", "", line) for line in lines if "unknown object file note type" not in line}


def survey(ingrain: str, original: Path, folder: Path) -> tuple[str, str]:
    """The outcome for one file, and its details."""
    copy, data = folder / original.name, folder / "survey data"
    shutil.copyfile(original, copy)
    copy.chmod(0o700)
    with copy.open("ab") as file:
        file.write(f"{FUSE}:0".encode())
    expected, known, untouched = behaviour(copy), complaints(copy), copy.read_bytes()

    for step, size in [("an injection", 70_001), ("a second injection", 5_000), ("strip", 0)]:
        if size:
            data.write_bytes(random.Random(size).randbytes(size))
            status, message = run(ingrain, "inject", copy, "survey", data, "--sentinel-fuse", FUSE, "--overwrite")
            if status == 1 and copy.read_bytes() == untouched:
                return "refused", message.strip()
            message += "".join(complaints(copy) - known)
        else:
            status, message = run("strip", copy)
        if status or message:
            return "BROKEN", f"{step}: {message}"
        if behaviour(copy) != expected:
            return "BROKEN", f"behaves differently after {step}"
        held = subprocess.run([ingrain, "cat", copy, "--name", "survey"], capture_output=True, check=False).stdout
        if held != data.read_bytes():
            return "BROKEN", f"holds other data after {step}"
    if expected is None or expected[0] != 0:
        return "only linted", ""
    return "ran" if copy.name in HARMLESS else "loaded", ""


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    ingrain, count = str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) == 3 else 400
    files = [path for folder in FOLDERS for path in sorted(Path(folder).glob("*")) if is_linked_elf(path)]
    random.Random(0).shuffle(files)
    files.sort(key=lambda path: path.name not in HARMLESS)

    outcomes: Counter[str] = Counter()
    for original in files[:count]:
        with tempfile.TemporaryDirectory() as folder:
            outcome, details = survey(ingrain, original, Path(folder))
        outcomes[outcome] += 1
        if details:
            print(f"{original}: {outcome}: {details}", flush=True)
    print(", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common()))
    return 1 if outcomes["BROKEN"] else 0


if __name__ == "__main__":
    sys.exit(main())
