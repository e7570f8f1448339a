cc_library(
    name = "continuations",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//third_party:abseil",
        "//vm/compiler",
        "//vm/core",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/stacks",
    ],
    alwayslink = True,
)
