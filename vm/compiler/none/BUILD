cc_library(
    name = "none",
    srcs = glob(["*.cc"]),
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//vm/compiler",
        "//vm/core",
    ],
)
