cc_library(
    name = "math",
    srcs = [
        "exponentials.cc",
        "pairs.h",
        "trigonometry.cc",
    ],
    hdrs = [
        "exponentials.h",
        "trigonometry.h",
    ],
    visibility = ["//vm:__subpackages__"],
)

cc_test(
    name = "math_test",
    size = "small",
    srcs = ["math_test.cc"],
    deps = [
        ":math",
        "//third_party:gtest_main",
    ],
)
