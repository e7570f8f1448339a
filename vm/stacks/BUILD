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

cc_test(
    name = "stacks_test",
    size = "small",
    srcs = ["stacks_test.cc"],
    copts = ["-O0"],
    deps = [
        ":stacks",
        "//third_party:gtest_main",
        "//vm/classes",
        "//vm/core",
        "//vm/objects",
        "//vm/testing",
    ],
)
