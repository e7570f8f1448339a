load("//tools:component.bzl", "tenon_component")
load("//tools:parts.bzl", "tenon_collector")

tenon_component(
    name = "version",
    requires = {
        "//barriers:version": "0.1.0",
        "//base:version": "0.1.1",
        "//evacuation:version": "0.1.0",
        "//heap:version": "0.1.1",
    },
    version = "0.1.1",
)

cc_library(
    name = "options",
    srcs = ["options.cc"],
    hdrs = [
        "activity.h",
        "options.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//heap",
        "//third_party:abseil",
    ],
)

tenon_collector(
    name = "none",
    cc_class = "tenon::collectors::NoCollector",
    header = "no_collector.h",
    visibility = ["//visibility:public"],
    deps = [
        ":options",
        "//base",
        "//heap",
        "//heap:layout",
    ],
)

# What more than one collector uses.
cc_library(
    name = "common",
    srcs = [
        "caretaker.cc",
        "compaction_plan.cc",
        "live_map.cc",
        "pause_log.cc",
    ],
    hdrs = [
        "caretaker.h",
        "compaction_plan.h",
        "compactor.h",
        "live_map.h",
        "marker.h",
        "marking_end.h",
        "pause_log.h",
        "reference_processor.h",
    ],
    visibility = ["//collectors:__subpackages__"],
    deps = [
        ":options",
        "//base",
        "//evacuation",
        "//heap",
        "//heap:layout",
    ],
)

tenon_collector(
    name = "generational",
    srcs = [
        "background_task.cc",
        "card_refinement.cc",
        "generation_policy.cc",
        "generations.cc",
        "old_regions.cc",
    ],
    hdrs = [
        "background_task.h",
        "card_refinement.h",
        "chores.h",
        "generation_policy.h",
        "generations.h",
        "old_cycle.h",
        "old_regions.h",
        "scrubber.h",
        "snapshot_marker.h",
        "verifier.h",
    ],
    cc_class = "tenon::collectors::GenerationalCollector",
    header = "generational_collector.h",
    needs = {
        "card marking": "to find the old slots that refer to young objects",
        "snapshot barrier": "to mark while the program runs",
    },
    visibility = ["//visibility:public"],
    deps = [
        ":common",
        ":options",
        "//base",
        "//evacuation",
        "//heap",
        "//heap:layout",
    ],
)

cc_library(
    name = "fake_runtime",
    testonly = True,
    hdrs = ["testing/fake_runtime.h"],
    deps = [
        ":generational",
        ":options",
        "//barriers",
        "//heap:fake_client",
    ],
)

cc_test(
    name = "collectors_test",
    size = "small",
    timeout = "moderate",
    srcs = [
        "background_task_test.cc",
        "collector_test.cc",
        "deduplication_test.cc",
        "dependents_test.cc",
        "generation_policy_test.cc",
        "old_cycle_test.cc",
        "reference_processor_test.cc",
    ],
    deps = [
        ":fake_runtime",
        ":generational",
        ":none",
        "//heap",
        "//heap:fake_client",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "chores_test",
    size = "small",
    timeout = "moderate",
    srcs = ["chores_test.cc"],
    deps = [
        ":common",
        ":fake_runtime",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "options_test",
    size = "small",
    srcs = ["options_test.cc"],
    deps = [
        ":options",
        "//base",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "random_graph_test",
    size = "small",
    timeout = "moderate",
    srcs = ["random_graph_test.cc"],
    deps = [
        ":fake_runtime",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "collector_benchmark",
    testonly = True,
    srcs = ["collector_benchmark.cc"],
    deps = [
        ":fake_runtime",
        "//third_party:benchmark_main",
    ],
)
