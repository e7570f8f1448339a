cc_library(
    name = "diagnostics",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//modules",
        "//vm/classes",
        "//vm/continuations",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/stacks",
        "//vm/threads",
    ],
)

cc_test(
    name = "diagnostics_test",
    size = "small",
    srcs = ["diagnostics_test.cc"],
    copts = ["-O0"],
    deps = [
        ":diagnostics",
        "//third_party:gtest_main",
        "//vm/locks",
        "//vm/objects",
        "//vm/testing",
        "//vm/threads",
    ],
)
