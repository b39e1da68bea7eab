"""Runs scripts with LIEF already loaded, since loading it takes longer than any of them.

Each line of input is a JSON list: a folder to work in, a folder for the files `out` and `err`, a script and its
arguments. The script runs in a child process, and the reply is a line with its exit status.
"""

import json
import os
import runpy
import sys
import traceback

import lief  # noqa: F401 - for the children


def run(folder: str, streams: str, arguments: list[str]) -> int:
    os.chdir(folder)
    for descriptor, name in enumerate(["out", "err"], 1):
        os.dup2(os.open(f"{streams}/{name}", os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = arguments
    try:
        runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as ending:
        return int(bool(ending.code))
    except Exception:  # noqa: BLE001 - the child must not return to the loop
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


for line in sys.stdin:
    folder, streams, *arguments = json.loads(line)
    if not os.fork():
        os._exit(run(folder, streams, arguments))
    print(os.wait()[1], flush=True)
