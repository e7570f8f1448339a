cc_library(
    name = "core",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//barriers:access",
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//heap:layout",
        "//modules",
        "//vm/memory",
        "//vm/settings",
    ],
)
