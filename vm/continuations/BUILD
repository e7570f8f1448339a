package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//base",
        "//third_party:abseil",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/natives:native_table",
    ],
)

cc_library(
    name = "continuations",
    srcs = glob(["*.cc"]),
    deps = [
        ":headers",
        "//base",
        "//third_party:abseil",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/memory:interface",
        "//vm/natives:native_table",
    ],
    alwayslink = True,
)
