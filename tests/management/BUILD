load("//tests/harness:programs.bzl", "java_programs")
load("//tools:java.bzl", "java_classes")

java_programs(name = "management")

java_classes(
    name = "patient",
    testonly = True,
    srcs = ["attach/Patient.java"],
)

sh_test(
    name = "attach_test",
    size = "small",
    timeout = "moderate",
    srcs = ["attach/attach_test.sh"],
    data = [
        ":patient",
        "//runtimes:tenon",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
)
