cc_library(
    name = "quick_opcodes",
    hdrs = ["quick_opcodes.h"],
    visibility = ["//vm:__subpackages__"],
    deps = ["//classfile"],
)

cc_library(
    name = "prelinking",
    hdrs = ["prelinking.h"],
    visibility = ["//vm/archive:__pkg__"],
    deps = [
        "//base",
        "//classfile",
        "//vm/core:headers",
    ],
)

# The C++ side, which every runtime shares.
cc_library(
    name = "interpreter",
    srcs = [
        "linker.cc",
        "linker.h",
        "prelinking.cc",
        "prepare.cc",
        "runtime.cc",
        "runtime.h",
        "slow_instructions.cc",
        "stack_reserve.cc",
        "unwind.cc",
    ],
    visibility = ["//vm:__pkg__"],
    deps = [
        ":prelinking",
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
