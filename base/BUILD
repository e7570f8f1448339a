load("//tools:component.bzl", "tenon_component")
load("//tools/fuzz:fuzz.bzl", "fuzz_test")

tenon_component(
    name = "version",
    version = "0.1.1",
)

cc_library(
    name = "base",
    srcs = [
        "arena.cc",
        "cgroup.cc",
        "check.cc",
        "flag_table.cc",
        "log.cc",
        "memory_tracking.cc",
        "mutex.cc",
        "os_thread.cc",
        "spares.cc",
        "symbol.cc",
        "virtual_memory.cc",
    ],
    hdrs = [
        "arena.h",
        "arena_map.h",
        "cgroup.h",
        "check.h",
        "flag_table.h",
        "float_mode.h",
        "function_ref.h",
        "log.h",
        "memory_tracking.h",
        "mutex.h",
        "os_thread.h",
        "spares.h",
        "symbol.h",
        "units.h",
        "virtual_memory.h",
    ],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_test(
    name = "base_test",
    size = "small",
    srcs = [
        "base_test.cc",
        "cgroup_test.cc",
        "lasting_memory_test.cc",
        "spares_test.cc",
    ],
    deps = [
        ":base",
        "//third_party:gtest_main",
    ],
)

fuzz_test(
    name = "flags_fuzzer",
    deps = [":base"],
)
