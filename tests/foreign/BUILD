load("//tests/harness:programs.bzl", "java_programs")

java_programs(
    name = "foreign",
    native_libraries = [":libforeigntest.so"],
)

cc_binary(
    name = "libforeigntest.so",
    testonly = True,
    srcs = ["functions.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
)
