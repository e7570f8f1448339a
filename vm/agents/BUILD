package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = ["agents.h"],
    deps = ["//vm/core:headers"],
)

cc_library(
    name = "agents",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["agents.h"],
    ),
    deps = [
        ":headers",
        "//base",
        "//classfile",
        "//classfile:boot_class_path",
        "//classfile:parser",
        "//modules",
        "//third_party:jni",
        "//vm/archive:headers",
        "//vm/boot:headers",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/jni:headers",
        "//vm/management:headers",
        "//vm/memory:interface",
    ],
    alwayslink = True,
)
