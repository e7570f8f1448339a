cc_library(
    name = "management",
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
        "//third_party:zlib",
        "//vm/agents",
        "//vm/classes",
        "//vm/compiler",
        "//vm/continuations",
        "//vm/core",
        "//vm/diagnostics",
        "//vm/jni",
        "//vm/launch",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/stacks",
        "//vm/threads",
    ],
    alwayslink = True,
)

cc_test(
    name = "management_test",
    size = "small",
    srcs = ["management_test.cc"],
    copts = ["-O0"],
    deps = [
        ":management",
        "//third_party:gtest_main",
        "//third_party:zlib",
        "//vm/objects",
        "//vm/testing",
    ],
)
