cc_library(
    name = "agents",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//classfile:parser",
        "//modules",
        "//third_party:jni",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/diagnostics",
        "//vm/jni",
        "//vm/memory",
        "//vm/objects",
        "//vm/settings",
        "//vm/stacks",
    ],
)

cc_test(
    name = "agents_test",
    size = "small",
    srcs = ["agents_test.cc"],
    copts = ["-O0"],
    deps = [
        ":agents",
        "//base",
        "//classfile/testing:class_builder",
        "//third_party:gtest_main",
        "//third_party:jni",
    ],
)
