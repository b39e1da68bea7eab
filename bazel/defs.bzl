"""Files inside a program. Each of these makes a target for the `deps` of any `cc_` rule."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":actions.bzl", "embed", "pack")

# The step that runs ingrain must be built or skipped together with its library.
_SHARED_ATTRIBUTES = ["compatible_with", "exec_compatible_with", "tags", "target_compatible_with", "testonly"]

def _library(name, step, step_attributes, deps, attributes):
    step_attributes |= {key: attributes[key] for key in _SHARED_ATTRIBUTES if key in attributes}
    step(
        name = name + ".data",
        header = name + ".h",
        alwayslink = attributes.get("alwayslink", False),
        visibility = ["//visibility:private"],
        **step_attributes
    )
    cc_library(
        name = name,
        srcs = [name + ".data"],
        hdrs = [name + ".h"],
        strip_include_prefix = ".",
        deps = attributes.pop("deps", []) + deps,
        **attributes
    )

def ingrain_pack(
        name,
        srcs = [],
        strip_prefix = "",
        mounts = {},
        compress = [],
        options = [],
        allow_secret = [],
        path_names = False,
        intercept = "",
        **attributes):
    """A bundle, in which a program finds files by path. Its header is `NAME.h`.

    Args:
      name: also the bundle's name in C.
      srcs: files and tree artifacts. Each has its path within its own package.
      strip_prefix: a folder to take off the start of those paths.
      mounts: more targets, each with its path in the bundle. One that ends in / is a folder.
      compress: rules such as "*.json=zstd". The decoders are compiled in.
      options: other flags of `ingrain pack`.
      allow_secret: globs for the files to pack although they look like secrets.
      path_names: gives the header a macro for each path.
      intercept: the path at which an unchanged Linux program finds the files.
      **attributes: for `cc_library`, such as `visibility`.
    """
    step = {"srcs": srcs, "strip_prefix": strip_prefix, "named": mounts, "compress": compress, "options": options}
    step |= {"allow_secret": allow_secret, "path_names": path_names, "intercept": intercept}
    deps = [Label("//bazel:decoders" if compress else "//bazel:runtime")]
    if intercept:
        # No code names the bundle, and it must lie in the program itself.
        attributes |= {"alwayslink": True, "linkstatic": True}
        deps.append(Label("//bazel:intercept"))
    _library(name, pack, step, deps, attributes)

def ingrain_embed(name, srcs = [], symbols = {}, options = [], **attributes):
    """Files, each under its own symbol. Their header is `NAME.h`.

    Args:
      name: the target's.
      srcs: files, whose symbols come from their names.
      symbols: more files, each with its symbol.
      options: other flags of `ingrain embed`.
      **attributes: for `cc_library`, such as `visibility`.
    """
    _library(name, embed, {"srcs": srcs, "named": symbols, "options": options}, [], attributes)
