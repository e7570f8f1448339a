cc_library(
    name = "core",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//barriers:access",
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//heap:layout",
        "//modules",
        "//vm/memory",
        "//vm/settings",
    ],
)

cc_test(
    name = "core_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],
    deps = [
        ":core",
        "//base",
        "//classfile/testing:class_builder",
        "//third_party:gtest_main",
        "//vm/memory",
    ],
)
