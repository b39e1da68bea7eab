"""One-file Lua programs."""

from bench.runner import KIB, Bench, Tool, size_text

FUNCTION = """
function M.{name}(items, limit)
  local kept, total = {{}}, 0
  for index, item in ipairs(items) do
    if type(item) == "table" and item.weight < limit then
      kept[#kept + 1] = ("%s of {name}: %d"):format(item.name, index)
      total = total + item.weight
    end
  end
  return kept, total
end
"""
FUNCTIONS_IN_A_MODULE = 15


def run(bench: Bench) -> None:
    count = bench.pick(200, 5)
    names = [f"part{number % 10}.module{number}" for number in range(count)]
    paths = [f"src/{name.replace('.', '/')}.lua" for name in names]
    for number, path in enumerate(paths):
        functions = (FUNCTION.format(name=f"sift_{number}_{each}") for each in range(FUNCTIONS_IN_A_MODULE))
        bench.write(path, f"local M = {{}}\n{''.join(functions)}\nreturn M\n")
    bench.write("src/main.lua", "".join(f'require "{name}"\n' for name in names) + "print 'loaded'\n")
    size = size_text(sum((bench.folder / path).stat().st_size for path in paths))

    # Debian 12's `luac -p` crashes when it has several files to combine, so it gets one that holds them all.
    bench.write("all.lua", "".join(f"_ = function()\n{(bench.folder / path).read_text()}end\n" for path in paths))
    luac = Tool("`luac -p`", "luac5.4 -p all.lua")
    copy = Tool("`cp -r`", "cp -r src out/src")
    build = Tool("ingrain lua", "ingrain lua src/main.lua -o out/app", check='[ "$(out/app)" = loaded ]')
    results = bench.compare(f"Building a program of {count} modules, {size} in all", [luac, copy, build], rounds=21)
    base = results[luac.name].seconds + results[copy.name].seconds
    bench.goal("Time of ingrain lua over `luac -p` plus `cp -r`", results[build.name].seconds / base, 2)

    # Both start through `env`. The modules are at the head of the path, which is the best case for the disk.
    bench.sh("ingrain lua src/main.lua -o app && ingrain lua src/main.lua --compress zstd -o packed")
    start = "env LUA_PATH=src/?.lua"
    tools = [
        Tool("lua5.4", f"{start} lua5.4 src/main.lua"),
        Tool("one file", f"{start} ./app"),
        Tool("one file, compressed", f"{start} ./packed"),
    ]
    bench.time_goal(bench.compare("Starting it", tools, rounds=101), "one file", "lua5.4", 1)

    bench.write("hello/main.lua", "print 'hello'\n")
    bench.sh("ingrain lua hello/main.lua -o hello/app")
    bench.goal("Size of a hello-world program", (bench.folder / "hello/app").stat().st_size / KIB, 700, " KiB")
