load("//tools:java.bzl", "java_classes")

java_classes(
    name = "classes",
    testonly = True,
    srcs = glob(["*.java"]) + ["//tests/harness:sources"],
)

java_classes(
    name = "changed_classes",
    testonly = True,
    srcs = ["changed/Library.java"],
)

java_classes(
    name = "hot_classes",
    testonly = True,
    srcs = glob(["hot/*.java"]),
)

java_classes(
    name = "changed_part",
    testonly = True,
    srcs = ["hot/changed/Part.java"],
)

java_classes(
    name = "edited_part",
    testonly = True,
    srcs = ["hot/edited/Part.java"],
)

[sh_test(
    name = script.removesuffix(".sh"),
    size = "small",
    timeout = "moderate",
    srcs = [script],
    data = [
        "prelude.sh",
        "serving.sh",
        ":changed_classes",
        ":changed_part",
        ":classes",
        ":edited_part",
        ":hot_classes",
        "//benchmarks:modules",
        "//runtimes:install",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//runtimes:tenon-mini",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
        "//tools/cds:install",
        "//tools/cds:tenon-cds",
    ],
) for script in glob(["*_test.sh"])]
