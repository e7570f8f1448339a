cc_library(
    name = "objects",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//heap:layout",
        "//modules",
        "//third_party:abseil",
        "//vm/core",
        "//vm/memory",
        "//vm/settings",
        "//vm/stacks",
    ],
)
