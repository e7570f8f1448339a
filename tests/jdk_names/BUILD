load("//tools:java.bzl", "java_classes")
load(":sources.bzl", "source_list")

java_classes(
    name = "classes",
    testonly = True,
    srcs = glob(["*.java"]),
)

source_list(
    name = "sources",
    deps = [
        "//runtimes:tenon",
        "//runtimes:tenon-lowpause",
        "//runtimes:tenon-mini",
        "//vm/archiver/none",
        "//vm/interpreter/x64",
    ],
)

cc_binary(
    name = "list_intrinsics",
    testonly = True,
    srcs = ["list_intrinsics.cc"],
    deps = ["//jit:intrinsics"],
)

CHECKER = [
    ":classes",
    "//third_party:jdk_home",
    "//third_party:jdk_version",
]

SUBJECT = [
    "lacking.txt",
    "loose_names.txt",
    ":list_intrinsics",
    ":sources",
    "@env//:bin/llvm-readelf",
]

sh_test(
    name = "names_test",
    size = "small",
    srcs = ["check"],
    data = CHECKER + SUBJECT,
)

# Rewrites lacking.txt.
sh_binary(
    name = "record",
    testonly = True,
    srcs = ["check"],
    args = ["--record"],
    data = CHECKER + SUBJECT,
)

sh_test(
    name = "faults_test",
    size = "small",
    srcs = ["faults_test.sh"],
    data = CHECKER,
)
