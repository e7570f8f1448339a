cc_library(
    name = "quick_opcodes",
    hdrs = ["quick_opcodes.h"],
    visibility = ["//vm:__subpackages__"],
    deps = ["//classfile"],
)

# The C++ side, which every runtime shares.
cc_library(
    name = "interpreter",
    srcs = [
        "prepare.cc",
        "quickening.cc",
        "runtime.cc",
        "runtime.h",
        "unwind.cc",
    ],
    visibility = ["//vm:__pkg__"],
    deps = [
        ":quick_opcodes",
        "//classfile",
        "//classfile:analysis",
        "//third_party:abseil",
        "//vm/compiler:interface",
        "//vm/core:headers",
    ],
    alwayslink = True,
)

# Linked with a barrier set's emitter, it is the program that writes a runtime's
# machine code.
cc_library(
    name = "generator",
    srcs = [
        "control_handlers.cc",
        "generator.cc",
        "generator.h",
        "object_handlers.cc",
        "stubs.cc",
        "value_handlers.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":quick_opcodes",
        "//barriers:access",
        "//barriers:emitter",
        "//barriers:x64_assembler",
        "//base",
        "//classfile",
        "//heap:layout",
        "//jit:abi",
        "//third_party:abseil",
        "//third_party:xbyak",
        "//vm/core:headers",
    ],
)
