load("@ingrain//bazel:defs.bzl", "ingrain_embed", "ingrain_pack")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load(":tree.bzl", "tree")

genrule(name = "version", outs = ["data/version.txt"], cmd = "echo 1.2 > $@")

tree(name = "data/tree")

tree(name = "mounted_tree")

ingrain_pack(
    name = "assets",
    srcs = glob(["data/**"]) + [":data/tree", ":version"],
    compress = ["*.txt=zstd", "*.gz.txt=gzip"],
    mounts = {"lone.txt": "renamed/one", ":mounted_tree": "there", "//other:files": "other/"},
    strip_prefix = "data",
)

ingrain_embed(name = "symbols", srcs = ["lone.txt"], symbols = {":version": "version"})

cc_binary(name = "app", srcs = ["main.c"], deps = [":assets", ":symbols", "//other", "@ingrain//bazel:fs"])

cc_test(name = "test", srcs = ["main.c"], deps = [":assets", ":symbols", "//other", "@ingrain//bazel:fs"])

ingrain_embed(name = "kept", srcs = ["lone.txt"], options = ["--updatable"], alwayslink = True)

cc_binary(name = "libkept.so", linkshared = True, deps = [":kept"])

ingrain_pack(name = "leak", srcs = glob(["private/**"]), tags = ["manual"])

ingrain_pack(name = "allowed", srcs = glob(["private/**"]), allow_secret = [".env"], path_names = True)

ingrain_pack(name = "typo", srcs = glob(["data/**"]), strip_prefix = "date", tags = ["manual"])

ingrain_pack(name = "placed", srcs = ["lone.txt"], intercept = "$ORIGIN/data")

cc_test(name = "unchanged", srcs = ["unchanged.c"], deps = [":placed"])
