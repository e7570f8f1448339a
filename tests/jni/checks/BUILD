load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = ["Careless.java"],
)

cc_binary(
    name = "libcareless.so",
    testonly = True,
    srcs = ["careless.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

sh_test(
    name = "checks_test",
    size = "small",
    timeout = "moderate",
    srcs = ["checks_test.sh"],
    data = [
        ":classes",
        ":libcareless.so",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
)
