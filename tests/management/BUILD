load("//tests/harness:programs.bzl", "java_programs")
load("//tools:java.bzl", "java_classes")

java_programs(name = "management")

java_classes(
    name = "patient",
    testonly = True,
    srcs = ["attach/Patient.java"],
)

[sh_test(
    name = name,
    size = "small",
    timeout = "moderate",
    srcs = ["attach/%s.sh" % name],
    data = [
        "attach/prelude.sh",
        ":patient",
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
    ],
) for name in [
    "attach_test",
    "counters_test",
]]
