load("//tools:component.bzl", "tenon_component")
load("//tools:parts.bzl", "tenon_barrier_set")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.0",
        "//heap:version": "0.1.0",
    },
    version = "0.1.1",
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
    name = "load_reference_barriers",
    hdrs = [
        "load_reference_barriers.h",
        "load_reference_rules.h",
        "load_reference_support.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":access",
        ":barriers",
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
    srcs = ["linked_card_emitter.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":card_emitter_class",
        ":emitter",
    ],
)

# For a set that derives from the card set, and defines LinkedEmitter() itself.
cc_library(
    name = "card_emitter_class",
    srcs = [
        "card_address.h",
        "card_emitter.cc",
    ],
    hdrs = ["card_emitter.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":access",
        ":emitter",
        "//heap:layout",
    ],
)

# Both halves of each set, as a runtime chooses them.
tenon_barrier_set(
    name = "none",
    cc_class = "tenon::barriers::NoBarriers",
    header = "no_barriers.h",
    visibility = ["//visibility:public"],
    deps = [
        ":barriers",
        ":none_emitter",
    ],
)

tenon_barrier_set(
    name = "card",
    cc_class = "tenon::barriers::CardBarriers",
    header = "card_barriers.h",
    provides = [
        "card marking",
        "snapshot barrier",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":barriers",
        ":card_emitter",
    ],
)

cc_library(
    name = "load_reference_emitter",
    srcs = [
        "card_address.h",
        "load_reference_emitter.cc",
        "load_reference_rules.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":access",
        ":emitter",
        "//heap:layout",
    ],
)

tenon_barrier_set(
    name = "load_reference",
    cc_class = "tenon::barriers::LoadReferenceBarriers",
    header = "load_reference_barriers.h",
    needs = {"evacuation on demand": "to move an object that a thread loads"},
    provides = [
        "load-reference barrier",
        "snapshot barrier",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":load_reference_barriers",
        ":load_reference_emitter",
    ],
)

cc_test(
    name = "load_reference_test",
    size = "small",
    srcs = ["load_reference_test.cc"],
    deps = [
        ":emitter",
        ":load_reference_barriers",
        ":load_reference_emitter",
        ":x64_assembler",
        "//heap",
        "//third_party:gtest_main",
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

cc_binary(
    name = "barriers_benchmark",
    testonly = True,
    srcs = ["barriers_benchmark.cc"],
    deps = [
        ":barriers",
        ":load_reference_barriers",
        "//base",
        "//heap",
        "//third_party:benchmark_main",
    ],
)
