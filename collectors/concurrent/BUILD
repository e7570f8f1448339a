load("//tools:parts.bzl", "tenon_collector")

tenon_collector(
    name = "concurrent",
    srcs = [
        "baton.cc",
        "generation_policy.cc",
        "heuristics.cc",
        "pacer.cc",
        "placement.cc",
        "prefaulter.cc",
        "regions.cc",
        "to_space.cc",
    ],
    hdrs = [
        "baton.h",
        "card_scanner.h",
        "collection_set.h",
        "common.h",
        "cycle.h",
        "generation_policy.h",
        "heuristics.h",
        "invariants.h",
        "marking.h",
        "pacer.h",
        "placement.h",
        "prefaulter.h",
        "regions.h",
        "relocation.h",
        "remembered_slots.h",
        "to_space.h",
        "updater.h",
    ],
    cc_class = "tenon::collectors::ConcurrentCollector",
    header = "concurrent_collector.h",
    needs = {
        "load-reference barrier": "to move objects while the program runs",
        "snapshot barrier": "to mark while the program runs",
    },
    provides = ["evacuation on demand"],
    visibility = ["//visibility:public"],
    deps = [
        ":client",
        "//barriers:load_reference_barriers",
        "//base",
        "//collectors:options",
        "//collectors/common",
        "//collectors/compaction",
        "//evacuation",
        "//heap",
        "//heap:layout",
    ],
)

cc_library(
    name = "client",
    hdrs = ["client.h"],
    visibility = ["//visibility:public"],
    deps = ["//heap"],
)

cc_library(
    name = "simple_world",
    srcs = ["simple_world.cc"],
    hdrs = ["simple_world.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":client",
        "//base",
        "//heap:layout",
    ],
)

cc_test(
    name = "concurrent_test",
    size = "small",
    srcs = [
        "generations_test.cc",
        "phases_test.cc",
        "random_graph_test.cc",
        "rules_test.cc",
        "testing/fake_runtime.h",
    ],
    # Each file instantiates the whole collector, which is slow to optimise fully.
    copts = ["-O1"],
    deps = [
        ":concurrent",
        ":simple_world",
        "//barriers:load_reference_barriers",
        "//collectors:options",
        "//heap",
        "//heap:fake_client",
        "//third_party:gtest_main",
    ],
)
