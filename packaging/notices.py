#!/usr/bin/env python3
"""Prints the licence notices of all that is linked into ingrain for a target: notices.py TRIPLE"""

import importlib.util
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILES = ("LICENSE*", "LICENCE*", "COPYING*", "COPYRIGHT*", "NOTICE*", "UNLICENSE*")
# zig has the licences of the C libraries that are linked statically.
C_LIBRARIES = {"linux-musl": ("musl", "musl/COPYRIGHT"), "windows-gnu": ("mingw-w64", "mingw/COPYING")}


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def notices(triple: str) -> Iterator[tuple[str, str]]:
    """Each work's name, with one of its notices."""
    tree = cargo("tree", "-p", "ingrain-cli", "--target", triple, "-e", "normal,no-proc-macro", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    for package in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", triple))["packages"]:
        name, folder = f"{package['name']} v{package['version']}", Path(package["manifest_path"]).parent
        if package["name"] == "lua-src":
            header = next(folder.glob("lua-5.4.*/lua.h")).read_text()
            yield "Lua", header[header.rindex("* Copyright") : header.rindex("*/")]
        elif name in linked and package["source"]:
            files = sorted(file for pattern in LICENCE_FILES for file in folder.glob(pattern) if file.is_file())
            if package["name"] == "zstd-sys":
                files.append(folder / "zstd/LICENSE")
            yield from ((name, file.read_text(encoding="utf-8")) for file in files)
            if not files:
                yield name, f"Its licence is {package['license']}. Its authors: {', '.join(package['authors'])}."
    yield "Rust's standard library", "It is used under the Apache License 2.0: see LICENSE-APACHE."
    for ending, (name, file) in C_LIBRARIES.items():
        if triple.endswith(ending):
            zig = importlib.util.find_spec("ziglang")
            if not zig or not zig.origin:
                sys.exit(f"the licence of {name} comes from ziglang, which is not installed")
            yield name, (Path(zig.origin).parent / "lib/libc" / file).read_text(encoding="utf-8")


def text(triple: str) -> str:
    """A notice that several works share stands once."""
    works: dict[str, list[str]] = defaultdict(list)
    for name, notice in notices(triple):
        works[notice.strip()].append(name)
    sections = (f"\n==== {', '.join(names)} ====\n\n{notice}\n" for notice, names in works.items())
    return "ingrain holds code that comes with these notices.\n" + "".join(sections)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(text(sys.argv[1]).encode())
