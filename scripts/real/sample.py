"""Uses what CPython and the C library read from the library folder, and prints where each came from."""

import importlib
import locale
import os
import subprocess
import sys
import time
from pathlib import Path

library = Path(os.__file__).parent
for path in sorted(library.glob("lib-dynload/*.so")):
    print(importlib.import_module(path.name.partition(".")[0]).__file__)

importlib.import_module("sqlite3").connect(":memory:").execute("select 1")
print(importlib.import_module("decimal").Decimal(1) / 7)
print(sum(len(files) for _, _, files in os.walk(library)), "files")
print(subprocess.check_output([sys.executable, "-c", "import _json; print(_json.__file__)"], text=True))

os.environ.update(LOCPATH=str(library / "locale"), TZDIR=str(library / "zones"), TZ="Tokyo")
time.tzset()
print(locale.setlocale(locale.LC_ALL, "de_DE.ISO-8859-1"), time.strftime("%c", time.localtime(0)))
locale.bindtextdomain("sample", str(library / "locale"))
print(locale.dgettext("sample", "Greetings"))
