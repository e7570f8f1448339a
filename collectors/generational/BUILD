# The parts of //collectors:generational.
cc_library(
    name = "generational",
    srcs = [
        "card_refinement.cc",
        "generation_policy.cc",
        "generations.cc",
        "old_regions.cc",
    ],
    hdrs = [
        "card_refinement.h",
        "chores.h",
        "generation_policy.h",
        "generations.h",
        "invariants.h",
        "old_cycle.h",
        "old_regions.h",
        "scrubber.h",
    ],
    visibility = ["//collectors:__subpackages__"],
    deps = [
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
    name = "fake_runtime",
    testonly = True,
    hdrs = ["testing/fake_runtime.h"],
    visibility = ["//collectors:__pkg__"],
    deps = [
        "//barriers",
        "//collectors:generational",
        "//collectors:options",
        "//heap:fake_client",
    ],
)

cc_test(
    name = "generational_test",
    size = "small",
    timeout = "moderate",
    srcs = [
        "collector_test.cc",
        "deduplication_test.cc",
        "dependents_test.cc",
        "generation_policy_test.cc",
        "large_objects_test.cc",
        "old_cycle_test.cc",
        "reference_processor_test.cc",
    ],
    deps = [
        ":fake_runtime",
        ":generational",
        "//collectors:none",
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
        ":fake_runtime",
        "//collectors/common",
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
