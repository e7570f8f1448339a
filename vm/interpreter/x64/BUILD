cc_library(
    name = "x64",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//barriers:access",
        "//barriers:emitter",
        "//barriers:x64_assembler",
        "//base",
        "//classfile",
        "//heap:layout",
        "//jit:abi",
        "//third_party:abseil",
        "//third_party:xbyak",
        "//vm/core",
    ],
)
