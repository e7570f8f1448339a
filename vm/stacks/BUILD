cc_library(
    name = "stacks",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//vm/compiler",
        "//vm/core",
        "//vm/memory",
    ],
)
