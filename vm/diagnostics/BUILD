cc_library(
    name = "diagnostics",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//modules",
        "//vm/classes",
        "//vm/continuations",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/stacks",
        "//vm/threads",
    ],
)
