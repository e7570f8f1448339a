load("//tools:component.bzl", "tenon_component")
load("//tools/fuzz:fuzz.bzl", "fuzz_test")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.1",
    },
    version = "0.2.0",
)

cc_library(
    name = "cds",
    srcs = [
        "archive.cc",
        "archive_writer.cc",
        "blocked_signals.h",
        "cache.cc",
        "claim.cc",
        "clock.h",
        "dumper.cc",
        "file.cc",
        "fingerprint.cc",
        "lease.cc",
        "lease.h",
    ],
    hdrs = [
        "archive.h",
        "archive_writer.h",
        "cache.h",
        "claim.h",
        "dumper.h",
        "file.h",
        "fingerprint.h",
        "format.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//third_party:xxhash",
    ],
)

cc_test(
    name = "cds_test",
    size = "small",
    srcs = [
        "archive_test.cc",
        "cache_test.cc",
        "dumper_test.cc",
        "test_folder.h",
    ],
    deps = [
        ":cds",
        "//base",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "cds_benchmark",
    testonly = True,
    srcs = ["cds_benchmark.cc"],
    deps = [
        ":cds",
        "//base",
        "//third_party:benchmark_main",
    ],
)

fuzz_test(
    name = "archive_fuzzer",
    deps = [
        ":cds",
        "//base",
    ],
)
