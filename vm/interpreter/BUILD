cc_library(
    name = "interpreter",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//third_party:abseil",
        "//vm/classes",
        "//vm/compiler",
        "//vm/continuations",
        "//vm/core",
        "//vm/invoke",
        "//vm/jni",
        "//vm/locks",
        "//vm/objects",
        "//vm/settings",
        "//vm/stacks",
    ],
    alwayslink = True,
)

cc_test(
    name = "interpreter_test",
    size = "small",
    srcs = ["interpreter_test.cc"],
    copts = ["-O0"],
    deps = [
        ":interpreter",
        "//third_party:gtest_main",
        "//vm/classes",
        "//vm/core",
        "//vm/objects",
        "//vm/testing",
    ],
)
