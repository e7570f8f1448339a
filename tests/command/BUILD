load("//tools:java.bzl", "java_classes")

exports_files(["prelude.sh"])

java_classes(
    name = "classes",
    testonly = True,
    srcs = glob(["*.java"]),
    visibility = ["//tests:__subpackages__"],
)

[sh_test(
    name = script.removesuffix(".sh"),
    size = "small",
    timeout = "moderate",
    srcs = [script],
    data = [
        "Probe.java",
        "prelude.sh",
        ":classes",
        "//benchmarks:modules",
        "//benchmarks:workloads",
        "//examples:Hello.java",
        "//runtimes:install",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//runtimes:tenon-mini",
        "//third_party:jdk_home",
        "@env//:bin/llvm-readelf",
    ],
) for script in glob(["*_test.sh"])]
