cc_library(
    name = "comparison",
    srcs = ["comparison.cc"],
    hdrs = ["comparison.h"],
)

cc_test(
    name = "comparison_test",
    size = "small",
    srcs = ["comparison_test.cc"],
    deps = [
        ":comparison",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "bench",
    srcs = [
        "bench.cc",
        "process.cc",
        "process.h",
    ],
    deps = [
        ":comparison",
        "//third_party:re2",
    ],
)
