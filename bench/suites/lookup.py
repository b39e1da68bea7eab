"""Looking a path up in a linked bundle."""

import hashlib
import random
import shlex
import shutil
import string

from bench.runner import ROOT, Bench, table

WORDS = ["audio", "characters", "fonts", "img", "levels", "locale", "scripts", "shaders", "textures", "ui"]
# No capitals, for the sake of file systems that ignore case.
LETTERS = string.ascii_lowercase + string.digits + "!#$%&()+,-;=@[]^_{}~"

GOAL = 0.3


def like_a_game(count: int) -> list[str]:
    pick = random.Random(1).choice
    return [f"{pick(WORDS)}/{pick(WORDS)}/{pick(WORDS)}_{n}.{pick(['png', 'ogg', 'json'])}" for n in range(count)]


def numbered(count: int) -> list[str]:
    return [f"{n:04}" for n in range(count)]


def one_byte_apart(count: int) -> list[str]:
    """Names of 40 bytes in groups. Those of a group differ at one position, and the groups cover every position."""
    names: list[str] = []
    for filler in "abcde":
        for at in range(40):
            names += (filler * at + letter + filler * (39 - at) for letter in LETTERS if letter != filler)
    return names[:count]


def deep(count: int) -> list[str]:
    """About 100 bytes, most of them shared."""
    return [f"node_modules/@company/design-system/dist/esm/components/generated/{path}" for path in like_a_game(count)]


def hashed(count: int) -> list[str]:
    """70 bytes that differ from the first on, so that each of bsearch's comparisons ends at once."""
    return [f"{hashlib.sha256(str(n).encode()).hexdigest()}.chunk" for n in range(count)]


def run(bench: Bench) -> None:
    count = bench.pick(10_000, 100)
    sources, runtime = (shlex.quote(str(ROOT / path)) for path in ("bench", "crates/ingrain-runtime/Cargo.toml"))
    rustc = "rustc --edition 2024 -C opt-level=3"
    # With the profile's LTO or panic setting, plain rustc could not link the crate.
    bench.sh(
        f"""CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_PANIC=unwind cargo build --quiet --release --locked \\
            --manifest-path {runtime} --target-dir built; cp built/release/libingrain_runtime.rlib ."""
    )
    builds = {
        "C": f"cc -O2 -Wall -Wextra -Werror -I. {sources}/lookup.c libassets.a",
        "Rust": f"{rustc} --extern ingrain_runtime -L. {sources}/lookup.rs",
    }
    sets = {
        "like a game's": like_a_game,
        "four digits": numbered,
        "one byte apart": one_byte_apart,
        "deep, 100 bytes": deep,
        "hashed, 70 bytes": hashed,
    }

    times: dict[tuple[str, str], tuple[float, float]] = {}
    for name, make in sets.items():
        paths = make(count)
        random.Random(2).shuffle(paths)
        for path in paths:
            bench.write(f"tree/{path}", path)
        bench.write("paths", "".join(f"{path}\n" for path in paths))
        bench.sh("ingrain pack tree -o libassets.a --name assets --header assets.h")
        shutil.rmtree(bench.folder / "tree")
        for language, build in builds.items():
            ours, theirs = map(float, bench.sh(f"{build} -o lookup && ./lookup <paths").split())
            times[name, language] = ours, theirs

    rows = [
        [*key, f"{ours:.0f} ns", f"{theirs:.0f} ns", f"{ours / theirs:.2f}"] for key, (ours, theirs) in times.items()
    ]
    table(f"One of {count:,} paths, in random order", ["paths", "from", "ingrain", "bsearch", "× bsearch"], rows)
    for language in builds:
        worst = max(times[name, language][0] / times[name, language][1] for name in sets)
        bench.goal(f"Time from {language} over bsearch with strcmp, at worst", worst, GOAL)
