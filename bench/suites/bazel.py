"""Bazel, with a cache server."""

import random
import time

from bench.runner import ROOT, TOOLS, Bench, BenchError, table, time_text

BUILD = """load("@ingrain//bazel:defs.bzl", "ingrain_pack")
ingrain_pack(name = "bundle{number}", srcs = glob(["*.bin"]), visibility = ["//visibility:public"])
"""
ROOT_BUILD = """load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "app", srcs = ["main.c"], deps = ["//part%d:bundle%d" % (n, n) for n in range({bundles})])
"""
FILE_SIZE = 1024


def write_checkout(bench: Bench, bundles: int, files: int) -> None:
    bench.sh(f"mkdir rules && tar -cC '{ROOT}' MODULE.bazel bazel crates/ingrain-runtime/c | tar -xC rules")
    module = (ROOT / "examples/bazel/MODULE.bazel").read_text()
    bench.write("first/MODULE.bazel", module.replace("../..", "../rules"))
    bench.write("first/WORKSPACE.bzlmod", "")
    bench.write("first/BUILD", ROOT_BUILD.format(bundles=bundles))
    includes = "".join(f'#include "bundle{number}.h"\n' for number in range(bundles))
    count = " + ".join(f"ingrain_count(bundle{number})" for number in range(bundles))
    bench.write("first/main.c", f"{includes}int main(void) {{ return {count} != {bundles * files}; }}\n")
    source = random.Random(1)
    for number in range(bundles):
        bench.write(f"first/part{number}/BUILD", BUILD.format(number=number))
        for file in range(files):
            bench.write(f"first/part{number}/{file}.bin", source.randbytes(FILE_SIZE))


def bazel(bench: Bench, checkout: str, arguments: str) -> str:
    command = f"'{ROOT}/scripts/offline-bazel' --output_base='{bench.folder}/{checkout}.out' {arguments}"
    return bench.sh(f"cd {checkout} && '{ROOT}/scripts/bazel-cache' ../cache bash -c \"{command}\" 2>&1")


def build(bench: Bench, name: str, checkout: str) -> list[str]:
    start = time.monotonic()
    said = bazel(bench, checkout, "build //:app --remote_cache=\\$BAZEL_CACHE")
    seconds = time.monotonic() - start
    bench.sh(f"{checkout}/bazel-bin/app")
    actions = next(line for line in said.splitlines() if " process" in line and line.startswith("INFO"))
    return [name, time_text(seconds), actions.partition(": ")[2].partition(": ")[2].rstrip(".")]


def run(bench: Bench) -> None:
    if not (TOOLS / "bazel").exists():
        raise BenchError("Bazel is not installed; see bench/install")
    bundles, files = bench.pick((100, 1000), (2, 3))
    write_checkout(bench, bundles, files)
    bench.sh("cp -r first second")
    try:
        rows = [build(bench, "cold: a new server and an empty cache", "first")]
        if not bench.quick:
            bazel(bench, "first", "shutdown")
            rows.append(build(bench, "cached: a new server, in another checkout", "second"))
            bench.write("second/part0/0.bin", "edited")
            rows.append(build(bench, "then one edited file", "second"))
            rows.append(build(bench, "then nothing", "second"))
    finally:
        for checkout in ("first", "second"):
            bazel(bench, checkout, "shutdown")
        bench.sh("chmod -R u+w .")
    table(
        f"{bundles * files:,} files of 1 KiB in {bundles} bundles, each built once", ["build", "time", "actions"], rows
    )
