exports_files([
    "javac.options",
    "observe",
])

filegroup(
    name = "sources",
    srcs = glob(["*.java"]),
    visibility = ["//visibility:public"],
)
