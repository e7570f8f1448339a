cc_library(
    name = "reflection",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//vm/classes",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
)
