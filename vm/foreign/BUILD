cc_library(
    name = "foreign",
    srcs = glob(
        [
            "*.cc",
            "*.S",
        ],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/classes",
        "//vm/core",
        "//vm/jni",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/threads",
    ],
)

cc_test(
    name = "foreign_test",
    size = "small",
    srcs = ["foreign_test.cc"],
    copts = ["-O0"],
    deps = [
        ":foreign",
        "//third_party:gtest_main",
        "//vm/jni",
        "//vm/objects",
        "//vm/testing",
    ],
)
