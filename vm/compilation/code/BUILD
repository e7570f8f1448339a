cc_library(
    name = "code",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//jit:abi",
        "//jit:code",
        "//jit:ir",
        "//jit:runtime",
        "//third_party:abseil",
        "//vm/compiler",
        "//vm/core",
        "//vm/memory",
    ],
    alwayslink = True,
)

cc_test(
    name = "code_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],
    deps = [
        ":code",
        "//base",
        "//third_party:gtest_main",
        "//vm/core",
    ],
)
