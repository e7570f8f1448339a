cc_library(
    name = "math",
    srcs = ["exponentials.cc"],
    hdrs = ["exponentials.h"],
    visibility = ["//vm:__subpackages__"],
)

cc_test(
    name = "math_test",
    size = "small",
    srcs = ["exponentials_test.cc"],
    deps = [
        ":math",
        "//third_party:gtest_main",
    ],
)
