cc_library(
    name = "locks",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//heap:layout",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
)

cc_test(
    name = "locks_test",
    size = "small",
    srcs = ["locks_test.cc"],
    copts = ["-O0"],
    deps = [
        ":locks",
        "//third_party:gtest_main",
        "//vm/testing",
    ],
)
