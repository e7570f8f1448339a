cc_library(
    name = "objects",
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
        "//modules",
        "//third_party:abseil",
        "//vm/core",
        "//vm/memory",
        "//vm/settings",
        "//vm/stacks",
    ],
)

cc_test(
    name = "objects_test",
    size = "small",
    srcs = ["objects_test.cc"],
    copts = ["-O0"],
    deps = [
        ":objects",
        "//third_party:gtest_main",
        "//vm/classes",
        "//vm/testing",
    ],
)
