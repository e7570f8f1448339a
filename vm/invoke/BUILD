package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//classfile",
        "//vm/core:headers",
        "//vm/natives:native_table",
    ],
)

cc_library(
    name = "invoke",
    srcs = glob(["*.cc"]),
    deps = [
        ":headers",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/natives:headers",
    ],
    alwayslink = True,
)
