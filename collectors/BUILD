load("//tools:component.bzl", "tenon_component")
load("//tools:parts.bzl", "tenon_collector")

tenon_component(
    name = "version",
    requires = {
        "//barriers:version": "0.1.0",
        "//base:version": "0.1.1",
        "//evacuation:version": "0.1.1",
        "//heap:version": "0.1.1",
    },
    version = "0.1.1",
)

exports_files(["README.md"])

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

tenon_collector(
    name = "generational",
    cc_class = "tenon::collectors::GenerationalCollector",
    header = "generational_collector.h",
    needs = {
        "card marking": "to find the old slots that refer to young objects",
        "snapshot barrier": "to mark while the program runs",
    },
    visibility = ["//visibility:public"],
    deps = [
        ":options",
        "//base",
        "//collectors/common",
        "//collectors/compaction",
        "//collectors/generational",
        "//evacuation",
        "//heap",
        "//heap:layout",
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

cc_binary(
    name = "collector_benchmark",
    testonly = True,
    srcs = ["collector_benchmark.cc"],
    deps = [
        "//collectors/generational:fake_runtime",
        "//third_party:benchmark_main",
    ],
)
