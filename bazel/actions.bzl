"""The rules that run ingrain. They use no part of the C++ API, which differs between versions of Bazel."""

visibility("private")

_TOOL = attr.label(default = "@ingrain_tool//:ingrain", executable = True, allow_files = True, cfg = "exec")

_COMMON = {
    "srcs": attr.label_list(allow_files = True),
    "named": attr.label_keyed_string_dict(allow_files = True),
    "options": attr.string_list(),
    "alwayslink": attr.bool(),
    "header": attr.output(mandatory = True),
    "_probe": attr.label(default = "//bazel:probe"),
    "_tool": _TOOL,
}

def _argument_file(ctx):
    return ctx.actions.args().use_param_file("@%s", use_always = True).set_param_file_format("multiline").add("--verbatim").add("--")

def _write_library(ctx, command, flags, arguments, inputs, more_outputs = []):
    probe = ctx.files._probe[0]
    is_msvc = probe.extension == "lib"

    # Bazel knows by its ending that all of an archive must be linked.
    ending = ".lo" if ctx.attr.alwayslink else ".lib" if is_msvc else ".a"
    library = ctx.actions.declare_file(ctx.label.name + ending)
    start = ctx.actions.args().add(command).add("--emit", "static").add("-o", library)

    # Two targets may use one name, and a linker would take the first archive's data for both. Symbols that the
    # user spells out are meant to be found by those names.
    if not any([option.startswith("--symbols") for option in ctx.attr.options]):
        start.add("--prefix=ingrain_%x_" % (hash(str(ctx.label)) & 0xffffffff))

    # For a test, Bazel makes each library a shared one, which then looks for the data in the executable.
    if not is_msvc:
        start.add("--export")
    start.add("--header", ctx.outputs.header).add("--like", probe).add_all(flags).add_all(ctx.attr.options)
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = [start, arguments],
        inputs = depset([probe], transitive = [target[DefaultInfo].files for target in inputs]),
        outputs = [library, ctx.outputs.header] + more_outputs,
        mnemonic = "Ingrain" + command.capitalize(),
        progress_message = "Writing the data of %{label}",
    )
    return DefaultInfo(files = depset([library] + more_outputs))

def _as_identifier(text):
    return "".join([letter if letter.isalnum() else "_" for letter in text.elems()])

def _join(*parts):
    return "/".join([part for part in parts if part])

def _input_at(path, file):
    """ingrain splits an input at its first `=`, so a file's own name stays on the right."""
    folder, _, name = path.rpartition("/")
    place = (folder and folder + "/") if name == file.basename else path
    if "=" in place:
        fail("%s: a folder in a bundle cannot have '=' in its name here" % file.path)
    return "%s=%s" % (place, file.path)

def _inputs_of(placed, expander):
    path, file = placed
    if not file.is_directory:
        return _input_at(path, file)
    return [_input_at(_join(path, child.tree_relative_path), child) for child in expander.expand(file)]

def _path_in_package(file):
    # The path of a file from another repository starts with ../REPOSITORY.
    path = file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path
    return path.removeprefix(file.owner.package + "/")

def _placed(ctx):
    """Each file or tree, with its path in the bundle."""
    strip = ctx.attr.strip_prefix.strip("/")
    paths = [_path_in_package(file) + "/" for file in ctx.files.srcs]
    if strip and paths and not any([path.startswith(strip + "/") for path in paths]):
        fail("strip_prefix '%s' starts the path of none of the srcs, such as %s" % (strip, paths[0][:-1]))
    placed = [(path.removeprefix(strip + "/")[:-1], file) for path, file in zip(paths, ctx.files.srcs)]

    for target, path in ctx.attr.named.items():
        files = target[DefaultInfo].files.to_list()
        for file in files:
            is_folder = not path or path.endswith("/")
            if len(files) > 1 and not is_folder:
                fail("%s has several files, so its path must end in /" % target.label)
            name = _path_in_package(file) if is_folder and not file.is_directory else ""
            placed.append((_join(path.strip("/"), name), file))
    return placed

def _pack(ctx):
    name = _as_identifier(ctx.outputs.header.basename.removesuffix(".h"))
    flags = ["--no-runtime", "--globbed", "--name", name]
    sources = []
    if ctx.attr.intercept:
        flags.append("--intercept=" + ctx.attr.intercept)
        sources.append(ctx.actions.declare_file(name + "_intercept.c", sibling = ctx.outputs.header))
    flags += ["--allow-secret=" + glob for glob in ctx.attr.allow_secret]
    if ctx.attr.path_names:
        flags.append("--path-names")
    if ctx.attr.compress:
        flags += ["--standalone"] + ["--compress=" + rule for rule in ctx.attr.compress]
    arguments = _argument_file(ctx).add_all(_placed(ctx), map_each = _inputs_of)
    return _write_library(ctx, "pack", flags, arguments, ctx.attr.srcs + ctx.attr.named.keys(), sources)

pack = rule(
    implementation = _pack,
    attrs = _COMMON | {
        "allow_secret": attr.string_list(),
        "compress": attr.string_list(),
        "intercept": attr.string(),
        "path_names": attr.bool(),
        "strip_prefix": attr.string(),
    },
)

def _from_here(file):
    """A path that starts with `./` is never split at `=`."""
    return "./" + file.path

def _embed(ctx):
    arguments = _argument_file(ctx).add_all(ctx.files.srcs, map_each = _from_here)
    for target, symbol in ctx.attr.named.items():
        arguments.add_all(target[DefaultInfo].files, format_each = symbol.replace("%", "%%") + "=%s")
    return _write_library(ctx, "embed", [], arguments, ctx.attr.srcs + ctx.attr.named.keys())

embed = rule(implementation = _embed, attrs = _COMMON)

def _runtime(ctx):
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = ["runtime", "--all-c", ctx.outputs.outs[0].dirname],
        outputs = ctx.outputs.outs,
        mnemonic = "IngrainRuntime",
    )

runtime = rule(implementation = _runtime, attrs = {"outs": attr.output_list(), "_tool": _TOOL})

def _intercept_runtime(ctx):
    # Only `pack` writes these sources, beside a bundle that nothing uses.
    unused = ctx.outputs.outs[0].dirname + "/unused.c"
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = ["pack", "--empty", "--intercept=/", "-o", unused],
        outputs = ctx.outputs.outs,
        mnemonic = "IngrainRuntime",
    )

intercept_runtime = rule(implementation = _intercept_runtime, attrs = {"outs": attr.output_list(), "_tool": _TOOL})
