cc_library(
    name = "routines",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//classfile",
        "//jit:ir",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
    alwayslink = True,
)
