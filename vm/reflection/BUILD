cc_library(
    name = "reflection",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//vm/classes",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
)

cc_test(
    name = "reflection_test",
    size = "small",
    srcs = ["reflection_test.cc"],
    copts = ["-O0"],
    deps = [
        ":reflection",
        "//third_party:gtest_main",
        "//vm/objects",
        "//vm/testing",
    ],
)
