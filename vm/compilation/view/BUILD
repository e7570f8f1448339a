cc_library(
    name = "view",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//heap:layout",
        "//jit:code",
        "//jit:ir",
        "//jit:runtime",
        "//vm/classes",
        "//vm/compilation/code",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
    alwayslink = True,
)
