cc_library(
    name = "reuse",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//jit:code",
        "//jit:runtime",
        "//third_party:abseil",
        "//vm/classes",
        "//vm/compilation/code",
        "//vm/compilation/view",
        "//vm/compiler",
        "//vm/core",
        "//vm/interpreter",
        "//vm/invoke",
        "//vm/memory",
    ],
    alwayslink = True,
)

cc_test(
    name = "reuse_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],
    deps = [
        ":reuse",
        "//jit:code",
        "//third_party:gtest_main",
        "//vm/core",
        "//vm/memory",
    ],
)
