package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//base",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/natives:headers",
        "//vm/natives:native_table",
    ],
)

cc_library(
    name = "threads",
    srcs = glob(["*.cc"]),
    deps = [
        ":headers",
        "//base",
        "//classfile",
        "//modules",
        "//vm/boot:headers",
        "//vm/continuations:headers",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/management:headers",
        "//vm/natives:headers",
        "//vm/natives:native_table",
    ],
    alwayslink = True,
)
