cc_library(
    name = "invoke",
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
        "//vm/core",
        "//vm/objects",
        "//vm/reflection",
    ],
)

cc_test(
    name = "invoke_test",
    size = "small",
    srcs = ["invoke_test.cc"],
    copts = ["-O0"],
    deps = [
        ":invoke",
        "//third_party:gtest_main",
        "//vm/core",
        "//vm/objects",
        "//vm/testing",
    ],
)
