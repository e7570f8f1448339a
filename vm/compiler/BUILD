cc_library(
    name = "interface",
    hdrs = [
        "compiler.h",
        "statistics.h",
    ],
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/core:headers",
    ],
)

cc_library(
    name = "none",
    srcs = ["no_compiler.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":interface",
        "//base",
        "//vm/core:headers",
        "//vm/core:ref",
    ],
)

cc_library(
    name = "jit",
    srcs = glob(
        [
            "*.cc",
            "*.h",
            "*.S",
        ],
        exclude = [
            "compiler.h",
            "no_compiler.cc",
            "statistics.h",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":interface",
        "//barriers:emitter",
        "//base",
        "//classfile",
        "//heap:layout",
        "//jit",
        "//jit:code",
        "//jit:ir",
        "//jit:passes",
        "//jit:runtime",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/memory:interface",
    ],
    alwayslink = True,
)
