cc_library(
    name = "invoke",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//third_party:abseil",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/objects",
        "//vm/reflection",
    ],
)
