"""Built programs as one file."""

import shutil
import statistics

from bench.runner import MIB, TOOLS, Bench, Result, Tool, size_text, table, time_text

PEERS = TOOLS / "peers"
STATICX, PYINSTALLER = PEERS / "python/bin/staticx", PEERS / "python/bin/pyinstaller"
WRAPPE = PEERS / "cargo/bin/wrappe"

PYTHON_TOOL = """\
import argparse, json, sqlite3, ssl

argparse.ArgumentParser().parse_args()
print(json.dumps(sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()))
"""
# Every program starts through `env`, with a cache and a temporary folder of the suite's own.
START = "env -i PATH=/usr/bin:/bin XDG_CACHE_HOME={0}/cache TMPDIR={0}/tmp"
FORGET = "chmod -R u+w cache tmp; rm -rf cache/* tmp/*; sync"
# The program's own files, and the libraries that wrappe does not find by itself.
COPY_LIBRARIES = "cp -L $(ldd {0} | grep -o '=> /[^ ]*' | cut -c4- | grep -v '/lib[cm]\\.so') {1}"


def run(bench: Bench) -> None:
    bench.sh("mkdir cache tmp")
    git(bench)
    python(bench)
    no_folder(bench)


def build(bench: Bench, title: str, tools: list[Tool]) -> None:
    """Leaves each tool's program under the first word of its name, if the tool works."""
    keeping = [
        Tool(tool.name, tool.command, peer=tool.peer, check=f"cp out/app {tool.name.split()[0]}.app") for tool in tools
    ]
    bench.compare(title, keeping, rounds=3)


def start(bench: Bench, title: str, disk: str, arguments: str, others: list[str]) -> dict[str, Result]:
    env = START.format(bench.folder)
    proot = shutil.which("proot") or "proot"
    tools = [
        Tool("from the disk", f"{env} {disk} {arguments}"),
        Tool("ingrain", f"{env} ./ingrain.app {arguments}"),
        Tool("wrappe", f"{env} ./wrappe.app {arguments}", peer=True),
        Tool("proot", f"{env} {proot} -r / {disk} {arguments}", peer=True),
        *(Tool(name, f"{env} ./{name}.app {arguments}", peer=True) for name in others),
    ]
    results = bench.compare(f"Starting {title}, from the second time", tools, rounds=61)
    for peer in ["proot", *others]:
        bench.time_goal(results, "ingrain", peer, 1)
    bench.headline(f"start {title} from one file", results, others[0])
    first = [Tool(tool.name, tool.command, prepare=FORGET, peer=tool.peer) for tool in tools[:3]]
    bench.compare(f"Starting {title} for the first time", first, rounds=5)
    return results


def wrappe(folder: str, program: str, arguments: str = "") -> Tool:
    command = f"{WRAPPE} --console always --show-information none {folder} {program} out/app {arguments}"
    return Tool("wrappe", command, peer=True)


def git(bench: Bench) -> None:
    bench.sh(f"mkdir git; cp /usr/bin/git git; {COPY_LIBRARIES.format('/usr/bin/git', 'git')}")
    tools = [
        Tool("ingrain wrap", "ingrain wrap /usr/bin/git -o out/app"),
        Tool("staticx", f"{STATICX} /usr/bin/git out/app", peer=True),
        wrappe("git", "git"),
    ]
    build(bench, "Making one file of git, without its helpers. wrappe's holds no C library", tools)
    results = start(bench, "git", "/usr/bin/git", "--version", ["staticx"])
    bench.goal("Time that git gains", (results["ingrain"].seconds - results["from the disk"].seconds) * 1000, 3, " ms")


def python(bench: Bench) -> None:
    bench.write("tool/main.py", PYTHON_TOOL)
    bench.sh(
        "mkdir -p python/bin python/lib; cp -L /usr/bin/python3 python/bin; cp -a /usr/lib/python3.11 python/lib\n"
        "rm -rf python/lib/python3.11/{config-*,test,sitecustomize.py}; find python -xtype l -delete"
    )
    inputs = "/usr/bin/python3 /usr/lib/python3.11 tool --exclude '{config-*,test}' --arg {app}/tool/main.py"
    folders = "--distpath out --workpath tmp/work --specpath tmp"
    tools = [
        Tool("ingrain wrap", f"ingrain wrap {inputs} -o out/app"),
        wrappe("python", "bin/python3", f"-- {bench.folder}/tool/main.py"),
        Tool("PyInstaller", f"{PYINSTALLER} --onefile --clean --name app {folders} tool/main.py", peer=True),
    ]
    build(bench, "Making one file of a Python tool. PyInstaller's holds only the modules that it imports", tools)
    results = start(bench, "a Python tool", "/usr/bin/python3 tool/main.py", "", ["PyInstaller"])
    bench.time_goal(results, "ingrain", "from the disk", 1.25)


def no_folder(bench: Bench) -> None:
    """Both programs run where every cache is read-only, so that they pay the same for the namespace."""
    places = f"/tmp /var/tmp /dev/shm {bench.folder}"
    lock = f"for place in {places}; do mount --rbind $place $place; mount -o remount,bind,ro $place; done"
    bench.write("locked", f'set -e; {lock}\nexec env -i {bench.folder}/.measure /dev/fd/3 "$@" 3>&1 > /dev/null\n')
    bench.sh("ingrain wrap /usr/bin/git --compress none -o stored.app; ingrain wrap /usr/bin/git -o packed.app")
    bench.sh("ingrain extract stored.app -o stored")
    # The host's own C library serves here.
    names = ["git", "libpcre2-8.so.0", "libz.so.1", "libgcc_s.so.1", "wrap.so", "ld-linux-*"]
    code = sum(path.stat().st_size for name in names for path in (bench.folder / "stored").rglob(name))

    programs = {"from the disk": "/usr/bin/git", "stored": "./stored.app", "compressed": "./packed.app"}
    times: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(bench.pick(41, 1)):
        for name, program in programs.items():
            times[name].append(float(bench.sh(f"unshare -Urm sh locked {program} --version").split()[0]))
    medians = {name: statistics.median(all_times) for name, all_times in times.items()}
    table(
        "Starting git with no writable folder", ["git", "time"], ([name, time_text(t)] for name, t in medians.items())
    )
    gain = (medians["stored"] - medians["from the disk"]) * 1000 / (code / MIB)
    bench.goal(f"Time gained for each MiB of {size_text(code)} of stored code", gain, 1.5, " ms")
