cc_library(
    name = "routines",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    # Tuned for x86-64-v2, clang splits 32-byte loads and rotates with `shld`.
    copts = ["-mtune=generic"],
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//heap:layout",
        "//jit:ir",
        "//vm/compilation/code",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
    alwayslink = True,
)

cc_test(
    name = "routines_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],
    deps = [
        ":routines",
        "//heap:layout",
        "//jit:ir",
        "//third_party:gtest_main",
        "//vm/core",
        "//vm/memory",
    ],
)
