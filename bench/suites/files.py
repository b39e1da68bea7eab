"""Layers, interception and unpacking."""

import random
import shlex
import statistics
from pathlib import Path

from bench.runner import ROOT, Bench, BenchError, table, time_text
from bench.suites.lookup import like_a_game

PHYSFS = "PhysicsFS, a stored zip"


def time_in_turn(bench: Bench, title: str, commands: dict[str, str], rounds: int) -> dict[str, float]:
    """Prints and returns the median of the time that each command prints. All must print the same sum."""
    runs: dict[str, list[list[str]]] = {name: [] for name in commands}
    for _ in range(bench.pick(rounds, 1)):
        for name, command in commands.items():
            # The kernel frees a program's memfds after it has ended, which would slow the next one.
            runs[name].append(bench.sh(f"sleep 0.05; {command} <paths").split())
    if len({total for samples in runs.values() for _, total in samples}) != 1:
        raise BenchError(f"{title}: the programs read different bytes")
    times = {name: statistics.median(float(seconds) for seconds, _ in samples) for name, samples in runs.items()}
    base = next(iter(times))
    rows = ([name, time_text(seconds), f"{seconds / times[base]:.2f}"] for name, seconds in times.items())
    table(title, ["through", "time", f"× {base}"], rows)
    return times


def write_tree(bench: Bench, folder: str, count: int) -> list[str]:
    source = random.Random(3)
    paths = like_a_game(count)
    for path in paths:
        bench.write(f"{folder}/{path}", source.randbytes(source.randrange(1, 8192)))
    source.shuffle(paths)
    return paths


def run(bench: Bench) -> None:
    count = bench.pick(10_000, 100)
    bench.write("paths", "".join(f"{path}\n" for path in write_tree(bench, "tree", count)))
    has_physfs = Path("/usr/include/physfs.h").exists()
    compile_it = f"cc {bench.pick('-O2', '-O0')} -Wall -Wextra -Werror -I. {shlex.quote(str(ROOT / 'bench/files.c'))}"
    bench.sh("ingrain pack tree -o tree.ingrain; ingrain pack tree -o assets.o --intercept /opt/game; sync")
    bench.sh(f"{compile_it} ingrain_fs.c {'-DWITH_PHYSFS -lphysfs' if has_physfs else ''} -o plain")
    bench.sh(f"{compile_it} ingrain_fs.c *_intercept.c assets.o -o intercepting")

    commands = {"open, on disk": "./plain open tree", "ingrain_fs": "./plain layers tree.ingrain"}
    if has_physfs:
        bench.sh("env -C tree zip -0Xqr ../tree.zip .")
        commands[PHYSFS] = "./plain physfs tree.zip"
    times = time_in_turn(bench, f"Opening and reading {count:,} files of about 4 KiB", commands, rounds=21)
    bench.goal("Time of ingrain_fs over the disk", times["ingrain_fs"] / times["open, on disk"], 0.2)
    bench.goal("Time of ingrain_fs over PhysicsFS", times["ingrain_fs"] / times[PHYSFS] if has_physfs else None, 1)

    for call in ["open", "fopen"]:
        commands = {
            "an ordinary program": f"./plain {call} tree",
            "intercepted": f"./intercepting {call} /opt/game",
            "not intercepted": f"./intercepting {call} tree",
        }
        ordinary, intercepted, passed_on = time_in_turn(bench, f"The same with {call}", commands, rounds=41).values()
        bench.goal(f"Time of an intercepted {call} over the disk", intercepted / ordinary, 4)
        bench.goal(f"Time of any other {call} over an ordinary program's", passed_on / ordinary, 1.05)

    write_tree(bench, "few", count // 10)
    bench.sh("ingrain pack few -o few.ingrain")
    unpack = "XDG_CACHE_HOME=$PWD/cache ./plain unpack few.ingrain"
    commands = {"the first call": f"rm -rf cache; {unpack}", "a later process's": unpack}
    first, second = time_in_turn(bench, f"Unpacking {count // 10:,} files", commands, rounds=11).values()
    bench.goal("Time of a second ingrain_unpack over the first", second / first, 0.1)
