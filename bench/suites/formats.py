"""Every format and kind of output, beside an ELF object."""

from bench.runner import MIB, Bench, Tool, size_text

ELF = "--target x86_64-linux-gnu"
WINDOWS = "--target x86_64-pc-windows-msvc"
APPLE = "--target arm64-apple-macos11"

OUTPUTS = {
    "ELF": f"{ELF} -o out/data.o",
    "ELF, 32 bits, big-endian": "--target powerpc-linux-gnu -o out/data.o",
    "COFF": f"{WINDOWS} -o out/data.obj",
    "Mach-O": f"{APPLE} -o out/data.o",
    "Mach-O, fat": f"{APPLE} --target x86_64-apple-macos11 -o out/data.o",
    "Wasm": "--target wasm32-wasi -o out/data.o",
    "static library, ELF": f"{ELF} -o out/libdata.a",
    "static library, COFF": f"{WINDOWS} -o out/data.lib",
    "static library, Mach-O": f"{APPLE} -o out/libdata.a",
    "Windows resources": f"{WINDOWS} -o out/data.res",
}
# A shared library is updatable, so its contents are hashed. The second row shows what that alone costs.
LIBRARIES = {
    "ELF": OUTPUTS["ELF"],
    "updatable ELF": f"{ELF} --updatable -o out/data.o",
    "`.so`": f"{ELF} -o out/libdata.so",
    "`.dll`": f"{WINDOWS} -o out/data.dll",
}


def run(bench: Bench) -> None:
    size = bench.pick(512 * MIB, 2 * MIB)
    bench.noise("data", size)
    for title, outputs in [("Objects and archives", OUTPUTS), ("Shared libraries", LIBRARIES)]:
        tools = [Tool(name, f"ingrain embed data {flags}") for name, flags in outputs.items()]
        results = bench.compare(f"{title} of {size_text(size)}", tools)
        costs = {name: result.seconds / result.written for name, result in results.items()}
        base = tools[0].name
        worst = max((name for name in costs if name != base), key=costs.__getitem__)
        bench.goal(f"Time a byte of the slowest, {worst}, over {base}", costs[worst] / costs[base], 1.25)
        bench.memory_goal(results, max(results, key=lambda name: results[name].memory), 16 * MIB)
