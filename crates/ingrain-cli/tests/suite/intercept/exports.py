"""Prints the functions that a C library exports and that may take a path.

usage: exports.py GLIBC MUSL, the two shared libraries

glibc's headers name their parameters, so a text counts as a path by its name. musl's do not, so there every text of a
function that glibc lacks counts. An export that no header declares counts if it is a form of one that does.
"""

import re
import subprocess
import sys
from pathlib import Path

PATH_NAME = r"path|file|dir|name|template|pattern|command|special|root|target|words|locale|code|^(from|to|old|new)$"
NEEDS_OTHER_HEADERS = re.compile(
    r"^(bits|gnu|scsi|net\w*|protocols|arpa)/|^sys/(io|elf|vm86|kd|vt|soundcard)\.h|^regexp\.h"
)


def run(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def exports(library: str) -> set[str]:
    symbols = (line.split() for line in run(["nm", "-D", "--defined-only", library]).splitlines())
    return {name.split("@")[0] for _, kind, name in symbols if kind in "TWi" and "GLIBC_PRIVATE" not in name}


def texts_by_function(compiler: str, headers: list[str]) -> dict[str, list[str]]:
    """The names of each function's parameters that are texts."""
    source = "".join(f"#if __has_include(<{header}>)\n#include <{header}>\n#endif\n" for header in headers)
    code = run([compiler, "-w", "-E", "-P", "-D_GNU_SOURCE", "-xc", "-"], source)
    declarations = re.findall(r"(\w+)\s*\(((?:[^();{}]|\([^();]*\))*)\)", code)
    found: dict[str, list[str]] = {}
    for function, parameters in declarations:
        names = re.findall(r"\bchar\b[\s*]*(?:(?:const|__restrict|restrict)[\s*]+)*(\w*)", parameters)
        found.setdefault(function, []).extend(name.lstrip("_") for name in names)
    return found


def plain_form(name: str) -> str:
    return re.sub(r"^_+(IO_)?|64|(_chk|_2)$", "", name).replace("xstat", "stat").replace("xmknod", "mknod")


def main() -> None:
    glibc, musl = (exports(library) for library in sys.argv[1:])
    folder = Path(re.findall(r"(\S+)/stdio\.h", run(["musl-gcc", "-M", "-xc", "-"], "#include <stdio.h>"))[0])
    headers = [str(path.relative_to(folder)) for path in sorted(folder.rglob("*.h"))]
    headers = [header for header in headers if not NEEDS_OTHER_HEADERS.search(header)]
    headers += ["fts.h", "fstab.h", "ttyent.h", "gshadow.h", "aliases.h", "execinfo.h", "sys/gmon.h", "sys/pidfd.h"]
    named = texts_by_function("cc", headers)
    takers = {name for name, texts in named.items() if any(re.search(PATH_NAME, text) for text in texts)}
    declared_by_musl = texts_by_function("musl-gcc", headers)
    takers |= {name for name, texts in declared_by_musl.items() if texts and name not in named}
    # musl exports some of glibc's names for programs that were built for glibc. No header of its own leads to them.
    musl &= declared_by_musl.keys()
    # Their paths are lists, or the headers leave them unnamed.
    takers |= {"fts_open", "revoke"}
    for library, names in ("glibc", glibc), ("musl", musl):
        for name in sorted(names):
            if name in takers or plain_form(name) in takers:
                print(library, name)


main()
