cc_library(
    name = "interface",
    hdrs = [
        "compiler.h",
        "methods_in_use.h",
        "statistics.h",
    ],
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/core:headers",
    ],
)

cc_library(
    name = "archiving",
    hdrs = ["archiving.h"],
    visibility = ["//vm/archive:__pkg__"],
    deps = ["//base"],
)

cc_library(
    name = "none",
    srcs = [
        "no_compiler.cc",
        "no_methods_in_use.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":archiving",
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
            "reuse/*.cc",
            "reuse/*.h",
        ],
        exclude = [
            "archiving.h",
            "compiler.h",
            "methods_in_use.h",
            "no_compiler.cc",
            "no_methods_in_use.cc",
            "statistics.h",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":archiving",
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
        "//third_party:abseil",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/interpreter:quick_opcodes",
        "//vm/math",
        "//vm/memory:interface",
    ],
    alwayslink = True,
)
