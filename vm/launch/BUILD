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
