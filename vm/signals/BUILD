cc_library(
    name = "signals",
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
        "//vm/compiler",
        "//vm/core",
        "//vm/diagnostics",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/stacks",
        "//vm/threads",
    ],
    alwayslink = True,
)
