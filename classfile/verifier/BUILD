load("//tools/fuzz:fuzz.bzl", "fuzz_test")

cc_library(
    name = "verifier",
    srcs = [
        "instruction_rules.cc",
        "machine.cc",
        "machine.h",
        "passes.h",
        "stack_map_table.cc",
        "stack_map_table.h",
        "static_constraints.cc",
        "type.cc",
        "type.h",
        "type_checking.cc",
        "type_inference.cc",
        "type_system.cc",
        "type_system.h",
        "verifier.cc",
    ],
    hdrs = ["verifier.h"],
    visibility = ["//classfile:users"],
    deps = [
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//classfile:support",
    ],
)

cc_test(
    name = "verifier_test",
    size = "small",
    timeout = "moderate",
    srcs = ["verifier_test.cc"],
    deps = [
        ":verifier",
        "//classfile",
        "//classfile:analysis",
        "//classfile:parser",
        "//classfile/testing:class_builder",
        "//classfile/testing:jdk",
        "//classfile/testing:world",
        "//third_party:gtest_main",
    ],
)

fuzz_test(
    name = "class_fuzzer",
    runs = 300000,
    deps = [
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//classfile:null_pointer_message",
        "//classfile:parser",
        "//classfile/testing:jdk",
        "//classfile/testing:world",
    ],
)
