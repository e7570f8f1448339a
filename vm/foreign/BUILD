cc_library(
    name = "foreign",
    srcs = glob(
        [
            "*.cc",
            "*.S",
        ],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/classes",
        "//vm/core",
        "//vm/jni",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/threads",
    ],
)
