load("//runtimes:runtime.bzl", "runtime_test")
load("//tools:java.bzl", "java_classes")

# The heap begins past the reach of four bytes, so that a reference cut short is never right.
# `./dev stress wide` has the other modes.
runtime_test(
    name = "programs",
    modes = {
        "wide": [
            "-XX:HeapStartOffset=40g",
            "-Xcomp",
            "-XX:GCStressInterval=4999",
        ],
    },
    runtime = "//runtimes:tenon",
    shard_count = 2,
)

java_classes(
    name = "classes",
    testonly = True,
    srcs = ["SparseHeap.java"],
    options = "//tests/harness:javac.options",
)

sh_test(
    name = "sparse_test",
    size = "small",
    timeout = "moderate",
    srcs = ["sparse_test.sh"],
    data = [
        ":classes",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//tests/command:classes",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
        "//tools/cds:tenon-cds",
    ],
)
