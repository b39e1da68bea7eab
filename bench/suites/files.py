"""Layers, interception and unpacking."""

import random
import shlex
import statistics
from pathlib import Path

from bench.runner import KIB, MIB, ROOT, Bench, BenchError, Tool, size_text, table, time_text
from bench.suites.lookup import like_a_game

PHYSFS = "PhysicsFS, a stored zip"
LARGE = f"-O2 -Wall -Wextra -Werror {shlex.quote(str(ROOT / 'bench/large.c'))}"
PYTHON_LIBRARY = Path("/usr/lib/python3.11")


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
        if call == "open":
            commands["a bare memfd"] = "./plain memfd tree.ingrain"
        times = time_in_turn(bench, f"The same with {call}", commands, rounds=41)
        ordinary, intercepted, passed_on, *floor = times.values()
        if floor:
            bench.goal("Time of an intercepted open over a bare memfd", intercepted / floor[0], 1.1)
        else:
            bench.goal(f"Time of an intercepted {call} over the disk", intercepted / ordinary, 4)
        bench.goal(f"Time of any other {call} over an ordinary program's", passed_on / ordinary, 1.05)

    write_tree(bench, "few", count // 10)
    bench.sh("ingrain pack few -o few.ingrain")
    unpack = "XDG_CACHE_HOME=$PWD/cache ./plain unpack few.ingrain"
    commands = {"the first call": f"rm -rf cache; {unpack}", "a later process's": unpack}
    first, second = time_in_turn(bench, f"Unpacking {count // 10:,} files", commands, rounds=11).values()
    bench.goal("Time of a second ingrain_unpack over the first", second / first, 0.1)

    bench.sh("mkdir objects; cd objects; cc -O2 -c ../ingrain_{fs,intercept}.c")
    large_file(bench)
    many_files(bench)
    python_start(bench)


def link_both(bench: Bench, name: str, folder: str, mount: str, inputs: str) -> None:
    """Makes NAME_disk, and NAME_packed, which has the folder's files at `mount`."""
    bench.sh(
        f"""ingrain pack {folder} -o {name}.o --intercept {mount}; cc {inputs} -o {name}_disk
        cc {name}_intercept.c {name}.o objects/*.o {inputs} -o {name}_packed; rm {name}.o; sync"""
    )


def large_file(bench: Bench) -> None:
    size = bench.pick(200_000_000, 2 * MIB)
    bench.noise("game/pak", size)
    link_both(bench, "large", "game", "/opt/game", LARGE)
    on_disk, packed = "./large_disk {} game/pak", "XDG_CACHE_HOME=$PWD/cache ./large_packed {} /opt/game/pak"
    bench.sh(f"{packed.format('map')}; sync")
    for job, title in [("map", "Opening, mapping and touching"), ("reopen", "Opening 100 times")]:
        commands = {"on disk": on_disk.format(job), "intercepted, from the second start": packed.format(job)}
        disk, intercepted = time_in_turn(bench, f"{title} a file of {size_text(size)}", commands, rounds=21).values()
        if job == "map":
            bench.goal("Time of an intercepted mapping over the disk", intercepted / disk, 1.5)

    disk, intercepted = (int(bench.sh(command.format("five")).split()[0]) for command in [on_disk, packed])
    bench.goal("Memory that five open FILEs add", (intercepted - disk) / MIB, 16, " MiB")
    # Every folder that could be a cache is made read-only, in a mount namespace of the program's own.
    read_only = "for top in /var/tmp /tmp /dev/shm; do mount --rbind -o ro $top $top; done"
    uncached = f"unshare -Urm sh -ec '{read_only}; env -i ./large_packed five /opt/game/pak'"
    copies = int(bench.sh(uncached).split()[0]) / size if bench.sh("unshare -Urm echo yes || true") else None
    bench.goal("Copies in memory for five FILEs, with no cache", copies, 1.1)


def many_files(bench: Bench) -> None:
    count = bench.pick(100_000, 100)
    for number in range(count):
        bench.write(f"many/{number % 100}/{number}", b"x" * KIB)
    link_both(bench, "many", "many", "/opt/many", LARGE)
    memory, descriptors = map(int, bench.sh(f"./many_packed many /opt/many {count}").split())
    bench.goal(f"Memory that reading {count:,} files in turn leaves in use", memory / MIB, 16, " MiB")
    bench.goal("Descriptors that it leaves open", descriptors, 8)


def python_start(bench: Bench) -> None:
    """Each finds its library from where it lies. Only the disk's has one there."""
    archives = sorted(PYTHON_LIBRARY.glob("config-*/libpython3.11.a"))
    if not archives:
        bench.goal("Time of CPython's start over the disk", None, 1.25)
        return
    bench.sh(
        f"""mkdir -p {{disk,packed}}/bin disk/lib/python3.11
        find {PYTHON_LIBRARY} -mindepth 1 -maxdepth 1 ! -name test ! -name 'config-*' -exec cp -at disk/lib/python3.11 {{}} +"""
    )
    inputs = f"-no-pie -rdynamic {archives[0].with_name('python.o')} {archives[0]} -lexpat -lz -lm"
    link_both(bench, "python", "disk/lib/python3.11", "'$ORIGIN/../lib/python3.11'", inputs)
    bench.sh("mv python_disk disk/bin/python; mv python_packed packed/bin/python")
    for code in ["pass", "import argparse, decimal, json, sqlite3, ssl"]:
        tools = [
            Tool(
                name,
                f"env XDG_CACHE_HOME={shlex.quote(str(bench.folder))}/cache {name}/bin/python -I -c '{code}'",
                check=f"{name}/bin/python -I -c 'import os; print(os.__file__)' | grep -F /{name}/lib/",
            )
            for name in ["disk", "packed"]
        ]
        bench.time_goal(bench.compare(f"CPython's start, with `{code}`", tools, rounds=41), "packed", "disk", 1.25)
