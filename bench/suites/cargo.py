"""The first debug build of a Rust program, with every dependency."""

import re
import resource
import shutil
import time
from statistics import median
from typing import NamedTuple

from bench.runner import KIB, ROOT, TOOLS, Bench, table, time_text
from bench.suites.pack import prose

OURS = "ingrain"

Files = dict[str, str]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def run(bench: Bench) -> None:
    if not (TOOLS / "peers").is_dir():
        print("\nNot measured: the peers' crates are not installed; see bench/install")
        return
    (bench.folder / "ingrain").symlink_to(ROOT)
    compare(bench, "A small tool, with zstd on both sides", our_tool(), "rust-embed", rust_embed_tool())
    compare(
        bench,
        "The server of the guide, with brotli on both sides",
        guide_server(),
        "memory-serve",
        memory_serve_server(),
    )


def manifest(dependencies: str, build_dependencies: str = "") -> str:
    package = '[package]\nname = "program"\nedition = "2024"'
    return f"{package}\n[dependencies]\n{dependencies}\n[build-dependencies]\n{build_dependencies}\n"


def our_tool() -> Files:
    runtime, packer = (
        f'{crate} = {{ path = "../ingrain/crates/{crate}", default-features = false, features = ["zstd"] }}'
        for crate in ("ingrain-runtime", "ingrain")
    )
    return {
        "Cargo.toml": manifest(runtime, packer),
        "build.rs": 'fn main() { ingrain::Build::new().input("site").compress("zstd").compile("site").unwrap() }',
        "src/main.rs": 'fn main() { assert!(ingrain_runtime::bundle!("site").open("index.html").is_ok()) }',
    }


def rust_embed_tool() -> Files:
    return {
        "Cargo.toml": manifest('rust-embed = { version = "=8.14.0", features = ["compression", "debug-embed"] }'),
        "src/main.rs": """#[derive(rust_embed::Embed)] #[folder = "site"] #[compression = "zstd"] struct Site;
            fn main() { assert!(Site::get("index.html").is_some()) }""",
    }


def guide_server() -> Files:
    guide = (ROOT / "docs" / "guides" / "web-server.md").read_text()
    return dict(re.findall(r"(?ms)^```\w+ (\S+)\n(.*?)^```", guide))


def memory_serve_server() -> Files:
    """The guide's server, with the other crate in place of ours."""
    guide = guide_server()
    crate = 'memory-serve = "=2.4.0"'
    framework = re.findall(r"(?m)^(?:axum|tokio) = .*", guide["Cargo.toml"])
    return {
        "Cargo.toml": manifest("\n".join([*framework, crate]), crate),
        "build.rs": 'fn main() { memory_serve::load_directory_with_embed("site", true); }',
        "src/main.rs": re.sub(r"ingrain_http::.*;", "memory_serve::load!().into_router::<()>();", guide["src/main.rs"]),
    }


def compare(bench: Bench, title: str, ours: Files, peer_name: str, peer: Files) -> None:
    """Cargo compiles a crate from a path incrementally, which is slower at first. One from git or a registry is not."""
    builds = {OURS: (ours, False), f"{OURS}, from a path": (ours, True), peer_name: (peer, False)}
    # The builds take turns, so that a drift in the machine's speed falls on all alike.
    rounds = [{name: first_build(bench, *build) for name, build in builds.items()} for _ in range(bench.pick(3, 1))]
    costs = {
        name: Cost(median(row[name].seconds for row in rounds), median(row[name].cpu_seconds for row in rounds))
        for name in builds
    }
    rows = ([name, time_text(cost.seconds), time_text(cost.cpu_seconds)] for name, cost in costs.items())
    table(title, ["crate", "time", "CPU time"], rows)
    base = costs.pop(peer_name)
    for name, cost in costs.items():
        bench.goal(f"CPU time of {name} over the peer's", cost.cpu_seconds / base.cpu_seconds, 1)
        bench.goal(f"Time of {name} over the peer's", cost.seconds / base.seconds, 1)


def first_build(bench: Bench, files: Files, is_incremental: bool) -> Cost:
    shutil.rmtree(bench.folder / "program", ignore_errors=True)
    for name, text in files.items():
        bench.write(f"program/{name}", text)
    bench.write("program/site/index.html", prose(20 * KIB))
    bench.sh("cd program; cargo fetch --quiet")

    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    # A quick run only resolves the dependencies.
    variables = f"CARGO_TARGET_DIR=target RUSTC_WRAPPER= CARGO_INCREMENTAL={is_incremental:d}"
    bench.sh(f"cd program; {variables} cargo {bench.pick('build', 'tree')} --quiet --offline")
    return Cost(time.perf_counter() - start, children_cpu_seconds() - cpu_start)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
