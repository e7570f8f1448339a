cc_library(
    name = "continuations",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile:analysis",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/stacks",
    ],
    alwayslink = True,
)

cc_test(
    name = "continuations_test",
    size = "small",
    srcs = ["continuations_test.cc"],
    copts = ["-O0"],
    deps = [
        ":continuations",
        "//third_party:gtest_main",
        "//vm/classes",
        "//vm/locks",
        "//vm/objects",
        "//vm/stacks",
        "//vm/testing",
    ],
)
