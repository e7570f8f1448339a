exports_files([
    "javac.options",
    "observe",
    "suite",
])

filegroup(
    name = "sources",
    srcs = glob(["*.java"]),
    visibility = ["//visibility:public"],
)
