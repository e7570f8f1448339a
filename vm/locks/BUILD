cc_library(
    name = "locks",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//heap:layout",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
    ],
)
