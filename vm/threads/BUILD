cc_library(
    name = "threads",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
    ],
)

cc_test(
    name = "threads_test",
    size = "small",
    srcs = ["threads_test.cc"],
    copts = ["-O0"],
    deps = [
        ":threads",
        "//third_party:gtest_main",
        "//vm/locks",
        "//vm/objects",
        "//vm/testing",
    ],
)
