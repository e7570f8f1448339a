load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.1",
    },
    version = "0.1.1",
)

# What generated code knows about the heap.
cc_library(
    name = "layout",
    hdrs = [
        "card.h",
        "header.h",
        "mutator_state.h",
    ],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "heap",
    srcs = [
        "card_table.cc",
        "heap.cc",
        "mutator_allocator.cc",
        "snapshot.cc",
        "space.cc",
        "taken_regions.cc",
    ],
    hdrs = [
        "card_table.h",
        "client.h",
        "dependents.h",
        "errands.h",
        "heap.h",
        "immortal_space.h",
        "mark_bitmap.h",
        "mutator_allocator.h",
        "object.h",
        "object_starts.h",
        "region_table.h",
        "root_rounds.h",
        "roots.h",
        "snapshot.h",
        "space.h",
        "taken_regions.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":layout",
        "//base",
    ],
)

cc_library(
    name = "fake_client",
    testonly = True,
    hdrs = ["testing/fake_client.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":heap",
        "//base",
    ],
)

cc_test(
    name = "heap_test",
    size = "small",
    srcs = [
        "contention_test.cc",
        "heap_test.cc",
        "snapshot_test.cc",
    ],
    deps = [
        ":heap",
        "//base",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "heap_benchmark",
    testonly = True,
    srcs = ["heap_benchmark.cc"],
    deps = [
        ":heap",
        "//third_party:benchmark_main",
    ],
)
