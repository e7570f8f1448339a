load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = ["WritableCode.java"],
)

sh_test(
    name = "package_test",
    size = "small",
    timeout = "moderate",
    srcs = ["package_test.sh"],
    data = [
        ":classes",
        "//examples:Hello.java",
        "//runtimes:distribution",
        "//tests/assembly:bare",
        "//tests/command:classes",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
        "@env//:bin/llvm-readelf",
    ],
)
