cc_library(
    name = "signals",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//third_party:abseil",
        "//third_party:jni",
        "//vm/compiler",
        "//vm/core",
        "//vm/diagnostics",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/stacks",
        "//vm/threads",
    ],
    alwayslink = True,
)

cc_test(
    name = "signals_test",
    size = "small",
    srcs = ["signals_test.cc"],
    copts = ["-O0"],
    deps = [
        ":signals",
        "//third_party:gtest_main",
        "//vm/settings",
        "//vm/testing",
    ],
)
