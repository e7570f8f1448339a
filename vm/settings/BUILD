cc_library(
    name = "settings",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//third_party:abseil",
        "//vm/launch",
    ],
)

cc_test(
    name = "settings_test",
    size = "small",
    srcs = ["settings_test.cc"],
    copts = ["-O0"],
    deps = [
        ":settings",
        "//third_party:gtest_main",
    ],
)
