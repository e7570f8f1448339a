load("//tests/harness:programs.bzl", "java_programs")
load("//tools:java.bzl", "java_classes")

java_programs(
    name = "agents",
    native_libraries = [":libagentstest.so"],
)

cc_binary(
    name = "libagentstest.so",
    testonly = True,
    srcs = ["natives.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

java_classes(
    name = "command_classes",
    testonly = True,
    srcs = glob(["command/*.java"]),
)

sh_test(
    name = "command_test",
    size = "small",
    timeout = "moderate",
    srcs = ["command/command_test.sh"],
    data = [
        ":command_classes",
        "//runtimes:tenon",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
        "//tools/cds:tenon-cds",
    ],
)
