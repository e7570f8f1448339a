package(default_visibility = ["//vm:__subpackages__"])

exports_files(["unbound_exports.cc"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//base",
        "//third_party:jni",
        "//vm/core:headers",
        "//vm/core:ref",
    ],
)

cc_library(
    name = "jni",
    srcs = glob(["*.cc"]),
    deps = [
        ":headers",
        "//base",
        "//classfile",
        "//third_party:jni",
        "//vm/agents:headers",
        "//vm/boot:headers",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/memory:interface",
        "//vm/natives:headers",
        "//vm/threads:headers",
    ],
    alwayslink = True,
)
