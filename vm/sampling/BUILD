cc_library(
    name = "sampling",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//third_party:jni",
        "//vm/compiler",
        "//vm/core",
        "//vm/jni",
        "//vm/threads",
    ],
    alwayslink = True,
)
