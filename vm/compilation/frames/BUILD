cc_library(
    name = "frames",
    srcs = glob(
        [
            "*.cc",
            "*.S",
        ],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//jit:code",
        "//jit:ir",
        "//jit:runtime",
        "//vm/classes",
        "//vm/compilation/code",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/signals",
    ],
    alwayslink = True,
)
