"""The first debug build of a Rust program, with every dependency."""

import re
import resource
import shutil
import time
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
    compare(bench, "A small tool, with zstd on both sides", {OURS: our_tool(), "rust-embed": rust_embed_tool()})
    servers = {OURS: guide_server(), "memory-serve": memory_serve_server()}
    compare(bench, "The server of the guide, with brotli on both sides", servers)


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


def compare(bench: Bench, title: str, programs: dict[str, Files]) -> None:
    """Each is built once, which takes a minute or so. The peer comes second."""
    costs = {name: first_build(bench, files) for name, files in programs.items()}
    ours, peer = costs.values()
    rows = (
        [name, time_text(cost.seconds), time_text(cost.cpu_seconds), f"{cost.cpu_seconds / ours.cpu_seconds:.2f}"]
        for name, cost in costs.items()
    )
    table(title, ["crate", "time", "CPU time", f"× {OURS}"], rows)
    bench.goal(f"CPU time of {OURS} over the peer's", ours.cpu_seconds / peer.cpu_seconds, 1)
    bench.goal(f"Time of {OURS} over the peer's", ours.seconds / peer.seconds, 1)


def first_build(bench: Bench, files: Files) -> Cost:
    shutil.rmtree(bench.folder / "program", ignore_errors=True)
    for name, text in files.items():
        bench.write(f"program/{name}", text)
    bench.write("program/site/index.html", prose(20 * KIB))
    bench.sh("cd program; cargo fetch --quiet")

    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    # A quick run only resolves the dependencies.
    bench.sh(
        f"cd program; CARGO_TARGET_DIR=target RUSTC_WRAPPER= cargo {bench.pick('build', 'tree')} --quiet --offline"
    )
    return Cost(time.perf_counter() - start, children_cpu_seconds() - cpu_start)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
