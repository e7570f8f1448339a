cc_library(
    name = "threads",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
    ],
)
