cc_library(
    name = "memory",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//barriers:access",
        "//base",
        "//collectors:options",
        "//heap:layout",
    ],
)

cc_test(
    name = "memory_test",
    size = "small",
    srcs = ["memory_test.cc"],
    copts = ["-O0"],
    deps = [
        ":memory",
        "//base",
        "//third_party:gtest_main",
    ],
)
