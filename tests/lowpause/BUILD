load("//runtimes:runtime.bzl", "runtime_test")

runtime_test(
    name = "programs",
    modes = {
        "default": [],
        # The collector's thread races the program's.
        "continuous": [
            "-XX:+GCStressContinuously",
            "-XX:+VerifyHeap",
        ],
        # Compiled code runs in every phase, for the cycle moves on only with allocation.
        "stepping": [
            "-Xcomp",
            "-XX:GCStressInterval=499",
            "-XX:+VerifyHeap",
        ],
    },
    runtime = "//runtimes:tenon-lowpause",
    shard_count = 2,
)

sh_test(
    name = "command_test",
    size = "small",
    timeout = "moderate",
    srcs = ["command_test.sh"],
    data = [
        "//runtimes:install",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//tests/command:classes",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
)
