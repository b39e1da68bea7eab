"""Small bundles, and repacks."""

import shlex
from pathlib import Path

from bench.runner import Bench, Tool

SMALLEST = "ingrain, zstd:19, dictionary, compact index"


def run(bench: Bench) -> None:
    bench.write("root.cmake", 'message("${CMAKE_ROOT}")')
    share = Path(bench.sh("cmake -P root.cmake 2>&1").strip()) / bench.pick("", "Help/policy")
    bench.sh(f"cp -rL {shlex.quote(str(share))} tree")
    files = sorted(path.relative_to(bench.folder / "tree") for path in bench.folder.glob("tree/**/*") if path.is_file())
    title = f"{len(files):,} files of {bench.sh('cmake --version').splitlines()[0].replace('version ', '')}"
    sizes(bench, title)
    compact_index(bench, files)
    repack(bench, title, files[0])


def sizes(bench: Bench, title: str) -> None:
    def ours(name: str, flags: str) -> Tool:
        check = "rm -rf back; ingrain extract out/tree.ingrain -o back; diff -r tree back"
        return Tool(name, f"ingrain pack tree -o out/tree.ingrain --compress zstd:19 {flags}", check=check)

    squash = "mksquashfs tree out/tree.squashfs -comp zstd -Xcompression-level 19 -quiet -no-progress"
    tools = [
        Tool("zip -9", "env -C tree zip -9Xqr ../out/tree.zip .", needs="zip", peer=True),
        Tool("squashfs, zstd 19", squash, peer=True),
        ours("ingrain, zstd:19", ""),
        ours("ingrain, zstd:19, dictionary", "--dictionary"),
        ours(SMALLEST, "--dictionary --index compact"),
    ]
    results = bench.compare(title, tools, rounds=1)
    for peer, limit in [(tools[0].name, 0.65), (tools[1].name, 1.2)]:
        ratio = results[SMALLEST].written / results[peer].written if peer in results else None
        bench.goal(f"Size of the smallest bundle over {peer}", ratio, limit)


def compact_index(bench: Bench, files: list[Path]) -> None:
    """Every file is empty, so that the bundle is all index."""
    for path in files:
        bench.write(f"empty/{path}", "")
    bench.sh("ingrain pack empty -o empty.ingrain --index compact")
    beyond_paths = (bench.folder / "empty.ingrain").stat().st_size - sum(len(bytes(path)) for path in files)
    bench.goal("A file's share of a compact index, beyond its path", beyond_paths / len(files), 20, " bytes")


def repack(bench: Bench, title: str, edited: Path) -> None:
    pack = "ingrain pack tree -o out/tree.o"
    compress = f"{pack} --compress zstd:19"
    bench.sh(f"mkdir out; {compress}; mv out/tree.o old.o; echo edit >> tree/{shlex.quote(str(edited))}")
    bench.sh(f"{compress}; mv out/tree.o clean.o")
    tools = [
        Tool("not compressed", pack, prepare=pack),
        Tool("zstd:19, one edit", compress, prepare="cp old.o out/tree.o", check="cmp clean.o out/tree.o"),
        Tool("zstd:19, clean", compress),
    ]
    results = bench.compare(f"Packing {title} again", tools, rounds=11)
    bench.time_goal(results, tools[1].name, tools[0].name, 2)
