"""Reading compressed files from C, piece by piece."""

import shlex
from pathlib import Path

from bench.runner import GIB, KIB, MIB, ROOT, Bench, Tool, size_text, table, time_text

DECODERS = {
    "libraries": "-DINGRAIN_WITH_ZSTD -DINGRAIN_WITH_GZIP -lzstd -lz",
    "standalone": "-DINGRAIN_STANDALONE_ZSTD -DINGRAIN_STANDALONE_GZIP ingrain_zstd.c ingrain_inflate.c",
}

FIND = """#include "small.h"
int find(const char *path, ingrain_file *file) { return ingrain_find(small, path, file); }
"""

STREAM = """#include "small.h"
int stream(const char *path, void *workspace, size_t size, void *out, ingrain_stream *stream) {
    return ingrain_stream_open_in(small, path, workspace, size, stream) || ingrain_stream_seek(stream, size) ||
           ingrain_stream_read(stream, out, size, &size);
}
"""


def write_text(bench: Bench, size: int) -> None:
    """Writes `data` from the system's headers, repeated at a distance that no window reaches."""
    block = bytearray()
    for path in sorted(Path("/usr/include").rglob("*.h")):
        if len(block) < min(size, 32 * MIB) and path.is_file():
            block += path.read_bytes()
    with (bench.folder / "data").open("wb") as file:
        while file.tell() < size:
            file.write(block[: size - file.tell()])


def reader(name: str, command: str, peer: bool = False) -> Tool:
    check = "" if peer else f"{command} | cmp - data"
    return Tool(name, f"sh -c 'exec {command} >/dev/null'", needs=command.split()[0], check=check, peer=peer)


def zstd(bench: Bench) -> None:
    size = bench.pick(GIB, 4 * MIB)
    write_text(bench, size)
    bench.sh("ingrain pack data --compress zstd -o zstd.ingrain && zstd -q --no-check data -o data.zst")
    tools = [reader("zstd -d", "zstd -dc data.zst", peer=True)]
    tools += [reader(name, f"./{name} zstd.ingrain read") for name in DECODERS]
    results = bench.compare(f"A zstd stream of {size_text(size)}; memory counts the mapped bundle", tools, rounds=5)

    heap = {name: int(bench.sh(f"./{name} zstd.ingrain workspace")) for name in DECODERS}
    seeks = {name: [float(word) for word in bench.sh(f"./{name} zstd.ingrain seek").split()] for name in DECODERS}
    heads = ["decoder", "heap", "one frame", "first seek to the end", "worst later seek"]
    table("Its heap and seeks", heads, ([name, size_text(heap[name]), *map(time_text, seeks[name])] for name in heap))
    for name, (frame, _, later) in seeks.items():
        bench.time_goal(results, name, "zstd -d", 1 / 0.8)
        bench.goal(f"Heap of {name}", heap[name] / MIB, 4, " MiB")
        bench.goal(f"A later seek of {name}, in frames", later / frame, 2)


def gzip(bench: Bench) -> None:
    size = bench.pick(128 * MIB, MIB)
    write_text(bench, size)
    bench.sh("ingrain pack data --compress gzip -o gzip.ingrain")
    programs = {"zlib": "libraries", "ingrain_inflate.c": "standalone"}
    tools = [reader(name, f"./{program} gzip.ingrain read") for name, program in programs.items()]
    bench.compare(f"A gzip stream of {size_text(size)}", tools, rounds=5)


def thumb_2(bench: Bench) -> None:
    target = "thumbv7em-none-eabi"
    bench.write("find.c", FIND)
    bench.write("stream.c", STREAM)
    bench.sh(f"ingrain pack find.c --target {target} -o small.o")
    sources = {
        "a look-up in either index": "find",
        "a look-up and a stream": "stream",
        "ingrain_inflate.c": "ingrain_inflate",
        "ingrain_zstd.c": "ingrain_zstd",
    }
    sizes: dict[str, int] = {}
    for name, stem in sources.items():
        compile_it = f"clang-19 --target={target} -ffreestanding -Os -c {stem}.c"
        sizes[name] = int(bench.sh(f"{compile_it} && llvm-size-19 {stem}.o | tail -1").split()[0])
    table("Thumb-2, from clang 19 at -Os", ["code", "bytes"], ([name, f"{size:,}"] for name, size in sizes.items()))
    bench.goal("A look-up", sizes["a look-up in either index"] / KIB, 1.5, " KiB")
    bench.goal("The inflater", sizes["ingrain_inflate.c"] / KIB, 3, " KiB")


def run(bench: Bench) -> None:
    source = shlex.quote(str(ROOT / "bench" / "streams.c"))
    bench.sh("ingrain runtime .")
    for name, flags in DECODERS.items():
        bench.sh(f"cc {bench.pick('-O2', '-O0')} -Wall -Wextra -Werror -I. {source} {flags} -o {name}")
    zstd(bench)
    gzip(bench)
    thumb_2(bench)
