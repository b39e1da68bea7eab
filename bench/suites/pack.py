"""Packing folders."""

import random
import shlex
import string

from bench.runner import GIB, KIB, MIB, TOOLS, Bench, Tool, alone, size_text

ZSTD = "ingrain, zstd"
GZIP = "ingrain, gzip"

READER = """#include <string.h>
#include "assets.h"
int main(void)
{
    ingrain_file huge, small;
    return ingrain_find(assets, "huge", &huge) || ingrain_find(assets, "small", &small) || huge.size != SIZE
        || memcmp((const char *)huge.data + huge.size - 4, "last", 4) || memcmp(small.data, "after", 6);
}
"""


def run(bench: Bench) -> None:
    small_files(bench)
    one_large_file(bench)
    past_four_gib(bench)


def ours(folder: str, one_core: bool = False) -> list[Tool]:
    pack = f"ingrain pack {folder} -o out/assets.o"
    compressed = [Tool(ZSTD, f"{pack} --compress zstd"), Tool(GZIP, f"{pack} --compress gzip")]
    return [Tool("ingrain", pack, one_core=one_core), *compressed]


def prose(size: int) -> bytes:
    """Made-up words, which compress about as well as text."""
    source = random.Random(0)
    words = ["".join(source.choices(string.ascii_lowercase, k=source.randint(2, 9))) for _ in range(2000)]
    return " ".join(source.choices(words, k=size // 5)).encode()[:size]


def write_tree(bench: Bench, folder: str, count: int) -> list[str]:
    """Writes files of about 4 KiB, all different, a hundred to a folder."""
    source, text = random.Random(count), prose(MIB)
    paths = [f"d{number // 100}/f{number}.txt" for number in range(count)]
    for path in paths:
        start = source.randrange(len(text) - 6 * KIB)
        bench.write(f"{folder}/{path}", path.encode() + text[start : start + source.randint(2 * KIB, 6 * KIB)])
    return paths


def gresource(bench: Bench, paths: list[str]) -> Tool:
    files = "".join(f"<file>{path}</file>" for path in paths)
    bench.write("tree.xml", f'<gresources><gresource prefix="/">{files}</gresource></gresources>')
    generate = "glib-compile-resources tree.xml --sourcedir tree --generate-source --target tree.c"
    command = f"sh -c '{generate} && gcc $(pkg-config --cflags gio-2.0) -c tree.c -o out/assets.o'"
    return Tool("GResource, gcc", command, needs="glib-compile-resources gcc pkg-config", peer=True)


def rust_embed(bench: Bench) -> Tool:
    """Times one rustc run. `bench/install` has built the crate that it uses."""
    deps = TOOLS / "peers" / "rust-embed" / "target" / "release" / "deps"
    library = next(deps.glob("librust_embed-*.rlib"), deps / "librust_embed.rlib")
    bench.write(
        "tree.rs",
        '#[derive(rust_embed::Embed)]\n#[folder = "tree"]\nstruct Tree;\n'
        "pub fn get(path: &str) -> Option<rust_embed::EmbeddedFile> { Tree::get(path) }\n",
    )
    rustc = "rustc --edition 2021 --crate-type lib --emit obj -C debug-assertions=off tree.rs -o out/assets.o"
    crates = shlex.join(["-L", str(deps), "--extern", f"rust_embed={library}"])
    return Tool("rust-embed", f"env CARGO_MANIFEST_DIR=. {rustc} {crates}", needs="rustc", peer=True)


def small_files(bench: Bench) -> None:
    count = bench.pick(10_000, 100)
    paths = write_tree(bench, "tree", count)
    tools = [Tool("tar", "tar cf out/tree.tar tree", one_core=True), *ours("tree", one_core=True)]
    tools += [gresource(bench, paths), rust_embed(bench)]
    results = bench.compare(f"{count:,} files of about 4 KiB", tools, rounds=11)
    for base in ("tar", "rust-embed"):
        bench.headline(f"pack {count:,} files", results, base)
    bench.time_goal(results, "ingrain", "tar", 0.6)
    bench.time_goal(results, alone("ingrain"), alone("tar"), 0.9)
    for name in ("ingrain", ZSTD, GZIP):
        bench.memory_goal(results, name, 64 * MIB + 512 * count)

    write_tree(bench, "forest", 10 * count)
    fewer = Tool(f"ingrain on {count:,}", ours("tree")[0].command)
    results = bench.compare(f"{10 * count:,} files of about 4 KiB", [fewer, *ours("forest")[:2]], rounds=5)
    bench.time_goal(results, "ingrain", fewer.name, 12)
    for name in ("ingrain", ZSTD):
        bench.memory_goal(results, name, 64 * MIB + 512 * 10 * count)
    bench.sh("rm -r tree forest")


def one_large_file(bench: Bench) -> None:
    size = bench.pick(512 * MIB, 2 * MIB)
    block = prose(size // 64)
    bench.write("large/data", block * 64)
    tools = [Tool("cp", "cp large/data out", one_core=True), *ours("large", one_core=True)]
    results = bench.compare(f"One file of {size_text(size)}", tools)
    bench.time_goal(results, "ingrain", "cp", 1)
    bench.time_goal(results, alone("ingrain"), alone("cp"), 1.2)
    for name in ("ingrain", ZSTD, GZIP):
        bench.memory_goal(results, name, 64 * MIB)
    bench.sh("rm -r large")


def past_four_gib(bench: Bench) -> None:
    size = bench.pick(41 * GIB // 10, MIB)
    bench.write("main.c", READER)
    bench.sh(f"truncate -s {size - 4} huge; printf last >> huge; printf after > small")
    bench.sh("ingrain pack huge small -o assets.o")
    link = f"clang-19 -DSIZE={size}u -fPIE -pie main.c assets.o -o out/program -fuse-ld="
    tools = [Tool(name, link + flag, check="out/program") for name, flag in [("GNU ld", "bfd"), ("lld", "lld")]]
    bench.compare(f"Linking a bundle of {size_text(size)} into a PIE, which then reads it", tools, rounds=1)
