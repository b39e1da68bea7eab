"""ingrain.exe under Wine, beside Wine's own `copy`.

`.ci/windows-host --release` builds it; without that build, the tests' unoptimised one is measured. Peak memory is
that of the whole process, Wine's libraries and the program's own code included.
"""

import os
import shlex
import shutil
import subprocess
from unittest import mock

from bench.runner import MIB, ROOT, Bench, Tool, size_text

BUILDS = ROOT / "target" / "windows-host" / "x86_64-pc-windows-gnu"
PROFILE = "release" if (BUILDS / "release" / "ingrain.exe").exists() else "debug"
EXE = BUILDS / PROFILE / "ingrain.exe"
WINE = {
    "WINEPREFIX": str(ROOT / "target" / "tmp" / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "DISPLAY": "",
}


def run(bench: Bench) -> None:
    if not EXE.exists() or not shutil.which("wine"):
        print("\nNot measured: it needs Wine, and the ingrain.exe that `.ci/windows-host --release` builds.")
        return
    # An idle cmd keeps Wine's server and services up, so that no timed run pays for starting them.
    idle = subprocess.DEVNULL
    with (
        mock.patch.dict(os.environ, WINE),
        subprocess.Popen(["wine", "cmd"], stdin=subprocess.PIPE, stdout=idle, stderr=idle),
    ):
        bench.sh("wine cmd /c exit > /dev/null 2>&1")
        measure(bench)


def measure(bench: Bench) -> None:
    size = bench.pick(512 * MIB, 2 * MIB)
    bench.noise("data", size)
    bench.write("main.lua", "")
    ingrain = f"wine {shlex.quote(str(EXE))}"
    bench.sh(f"{ingrain} lua main.lua -o app.exe")

    def holds(file: str) -> str:
        return f"ingrain cat {file} data | cmp - data"

    tools = [
        Tool("`copy`", r"wine cmd /c copy /b data 'out\data'", check="cmp data out/data"),
        Tool("`embed`", f"{ingrain} embed data -o out/data.obj --target x86_64-pc-windows-msvc"),
        Tool("`pack`", f"{ingrain} pack data -o out/data.obj", check=holds("out/data.obj")),
        Tool(
            "`update`",
            f"{ingrain} update out/app.exe --add data",
            prepare="cp app.exe out",
            check=holds("out/app.exe"),
        ),
        Tool("`--version`", f"{ingrain} --version"),
    ]
    results = bench.compare(f"{size_text(size)}, {PROFILE} build", tools)
    for name in ["`embed`", "`pack`", "`update`"]:
        bench.memory_goal(results, name, 32 * MIB)
