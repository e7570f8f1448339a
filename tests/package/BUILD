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

java_classes(
    name = "app_module",
    testonly = True,
    srcs = glob(["modules/**/*.java"]),
    module_source_path = "modules",
)

sh_test(
    name = "image_test",
    size = "small",
    timeout = "moderate",
    srcs = ["image_test.sh"],
    data = [
        ":app_module",
        "//runtimes:install",
        "//runtimes:tenon",
        "//tests/command:classes",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
)

sh_test(
    name = "history_test",
    size = "small",
    srcs = ["history_test.sh"],
    data = ["//:.ci/history"],
)
