package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = ["linker.h"],
    deps = ["//vm/natives:native_table"],
)

cc_library(
    name = "foreign",
    srcs = glob(
        [
            "*.cc",
            "*.h",
            "*.S",
        ],
        exclude = ["linker.h"],
    ),
    deps = [
        ":headers",
        "//base",
        "//vm/boot:headers",
        "//vm/core:headers",
        "//vm/jni:headers",
    ],
    alwayslink = True,
)
