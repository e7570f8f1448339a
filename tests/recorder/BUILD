load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = glob(["*.java"]),
)

cc_binary(
    name = "libprofiler.so",
    testonly = True,
    srcs = ["profiler.cc"],
    linkopts = [
        "-ldl",
        "-lrt",
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

[
    sh_test(
        name = name,
        size = "small",
        timeout = "moderate",
        srcs = [name + ".sh"],
        data = [
            ":classes",
            ":libprofiler.so",
            "//runtimes:tenon",
            "//runtimes:tenon-lowpause",
            "//tests/command:prelude.sh",
            "//third_party:jdk_home",
        ],
    )
    for name in [
        "events_test",
        "samples_test",
        "tools_test",
    ]
]
