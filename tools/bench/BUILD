load("//tools/fuzz:fuzz.bzl", "fuzz_test")

genrule(
    name = "results_sources",
    # protoc is here because in `tools` it would bring a second configuration.
    srcs = [
        "results.proto",
        "@env//:bin/protoc",
    ],
    outs = [
        "results.pb.cc",
        "results.pb.h",
    ],
    cmd = "$(execpath @env//:bin/protoc) -I. --cpp_out=$(GENDIR) $(execpath results.proto)",
)

cc_library(
    name = "results_proto",
    srcs = ["results.pb.cc"],
    hdrs = ["results.pb.h"],
    copts = ["-O0"],
    deps = ["//third_party:protobuf"],
)

cc_library(
    name = "library",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_fuzzer.cc",
            "*_test.cc",
            "main.cc",
        ],
    ),
    hdrs = glob(["*.h"]),
    # Nothing here is timed, and this halves the time that it takes to build.
    copts = ["-O0"],
    deps = [
        ":results_proto",
        "//third_party:abseil",
        "//third_party:protobuf",
        "//third_party:re2",
    ],
)

cc_binary(
    name = "bench",
    srcs = ["main.cc"],
    copts = ["-O0"],
    deps = [
        ":library",
        "//third_party:abseil",
        "//third_party:re2",
    ],
)

cc_test(
    name = "library_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],
    data = glob(["testdata/*"]),
    deps = [
        ":library",
        "//third_party:gtest_main",
    ],
)

sh_test(
    name = "command_test",
    size = "small",
    srcs = ["command_test.sh"],
    data = [
        "service.sh",
        ":bench",
    ],
)

fuzz_test(
    name = "gc_log_fuzzer",
    copts = ["-O0"],
    data = glob(["testdata/*.log"]),
    runs = 500,
    deps = [
        ":library",
        "//base",
    ],
)
