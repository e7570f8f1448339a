load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = ["Guest.java"],
)

cc_binary(
    name = "host",
    testonly = True,
    srcs = ["host.cc"],
    deps = ["//third_party:jni"],
)

cc_binary(
    name = "libfast.so",
    testonly = True,
    srcs = ["fast_math.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

[sh_test(
    name = script.removesuffix(".sh"),
    size = "small",
    timeout = "moderate",
    srcs = [script],
    data = [
        ":classes",
        ":host",
        ":libfast.so",
        "//runtimes:install",
        "//runtimes:tenon",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
) for script in glob(["*_test.sh"])]
