cc_library(
    name = "classes",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//classfile:boot_class_path",
        "//classfile:parser",
        "//classfile/verifier",
        "//heap:layout",
        "//modules",
        "//third_party:abseil",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/settings",
        "//vm/stacks",
    ],
)

cc_test(
    name = "classes_test",
    size = "small",
    srcs = ["classes_test.cc"],
    copts = ["-O0"],
    deps = [
        ":classes",
        "//third_party:gtest_main",
        "//vm/core",
        "//vm/testing",
    ],
)
