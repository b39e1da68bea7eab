"""Uses the parts of Python that need its C modules, its libraries and its own program."""

import ctypes
import hashlib
import multiprocessing
import sqlite3
import ssl
import subprocess
import sys
from multiprocessing.connection import Connection


def square(pipe: Connection) -> None:
    pipe.send(pipe.recv() ** 2)


if __name__ == "__main__":
    print(sys.executable, sys.prefix, ssl.OPENSSL_VERSION, ssl.create_default_context().verify_mode)
    print(hashlib.sha3_256(b"a").hexdigest(), sqlite3.connect(":memory:").execute("select 6 * 7").fetchone())
    print(ctypes.CDLL("libz.so.1").crc32(0, b"a", 1), ctypes.CDLL("libm.so.6").ilogb(ctypes.c_double(8)))
    print("child", subprocess.check_output([sys.executable, "-c", "import ssl; print(42)"], text=True).strip())
    for verb, context in [
        ("forked", multiprocessing.get_context("fork")),
        ("spawned", multiprocessing.get_context("spawn")),
    ]:
        ours, theirs = context.Pipe()
        process = context.Process(target=square, args=(theirs,))
        process.start()
        ours.send(3)
        print(verb, ours.recv(), flush=True)
        process.join()
