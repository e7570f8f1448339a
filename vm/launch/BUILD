cc_library(
    name = "launch",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtimes:__pkg__",
        "//vm:__subpackages__",
    ],
)

cc_test(
    name = "launch_test",
    size = "small",
    srcs = ["launch_test.cc"],
    copts = ["-O0"],
    deps = [
        ":launch",
        "//third_party:gtest_main",
    ],
)
