load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    version = "0.1.0",
)

cc_library(
    name = "access",
    hdrs = [
        "access.h",
        "card_rules.h",
    ],
    visibility = ["//visibility:public"],
)

# The barrier sets as C++ sees them.
cc_library(
    name = "barriers",
    hdrs = [
        "card_barriers.h",
        "no_barriers.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":access",
        "//base",
        "//heap",
        "//heap:layout",
    ],
)

cc_library(
    name = "emitter",
    srcs = ["emitter.cc"],
    hdrs = [
        "assembler.h",
        "emitter.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":access"],
)

cc_library(
    name = "x64_assembler",
    srcs = ["x64_assembler.cc"],
    hdrs = ["x64_assembler.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":emitter",
        "//heap:layout",
        "//third_party:xbyak",
    ],
)

# Each emitter defines LinkedEmitter(), so a program links exactly one.
cc_library(
    name = "none_emitter",
    srcs = ["none_emitter.cc"],
    visibility = ["//visibility:public"],
    deps = [":emitter"],
)

cc_library(
    name = "card_emitter",
    srcs = ["card_emitter.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":access",
        ":emitter",
        "//heap:layout",
    ],
)

cc_test(
    name = "barriers_test",
    size = "small",
    srcs = ["barriers_test.cc"],
    deps = [
        ":barriers",
        ":card_emitter",
        ":emitter",
        ":x64_assembler",
        "//heap",
        "//third_party:gtest_main",
    ],
)
