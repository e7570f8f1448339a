load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.1",
    },
    version = "0.1.1",
)

cc_library(
    name = "modules",
    srcs = [
        "access.cc",
        "module_entry.cc",
        "module_graph.cc",
    ],
    hdrs = [
        "access.h",
        "module_entry.h",
        "module_graph.h",
    ],
    visibility = [
        "//runtimes:__subpackages__",
        "//tools:__subpackages__",
        "//vm:__subpackages__",
    ],
    deps = ["//base"],
)

cc_test(
    name = "module_graph_test",
    size = "small",
    srcs = ["module_graph_test.cc"],
    deps = [
        ":modules",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "modules_benchmark",
    testonly = True,
    srcs = ["modules_benchmark.cc"],
    deps = [
        ":modules",
        "//base",
        "//third_party:benchmark_main",
    ],
)
