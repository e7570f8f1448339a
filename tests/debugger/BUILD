load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = glob(["*.java"]),
    options = "javac.options",
)

cc_binary(
    name = "libagent.so",
    testonly = True,
    srcs = ["agent.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

SHARED = [
    "prelude.sh",
    ":classes",
    "//runtimes:tenon",
    "//runtimes:tenon-lowpause",
    "//tests/command:prelude.sh",
    "//third_party:jdk_home",
]

sh_test(
    name = "jdi_test",
    size = "small",
    timeout = "moderate",
    srcs = ["jdi_test.sh"],
    data = SHARED + [
        "Busy.java",
        "Debuggee.java",
    ],
)

sh_test(
    name = "agent_test",
    size = "small",
    timeout = "moderate",
    srcs = ["agent_test.sh"],
    data = SHARED + [":libagent.so"],
)
