load("//tools:component.bzl", "tenon_component")
load("//tools/fuzz:fuzz.bzl", "fuzz_test")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.1",
    },
    version = "0.2.0",
)

package_group(
    name = "users",
    packages = [
        "//classfile/...",
        "//jit/...",
        "//runtimes/...",
        "//tools/...",
        "//vm/...",
    ],
)

# The parsed form of a class, and the vocabulary for reading it.
cc_library(
    name = "classfile",
    srcs = [
        "bytecodes.cc",
        "class_file.cc",
        "descriptor.cc",
        "modified_utf8.cc",
        "names.cc",
        "shared_text.cc",
    ],
    hdrs = [
        "big_endian.h",
        "bytecodes.h",
        "class_file.h",
        "constant_pool.h",
        "descriptor.h",
        "modified_utf8.h",
        "names.h",
        "opcodes.h",
        "shared_text.h",
    ],
    visibility = [":users"],
    deps = ["//base"],
)

cc_library(
    name = "support",
    srcs = ["message.cc"],
    hdrs = [
        "byte_reader.h",
        "message.h",
    ],
    visibility = [":__subpackages__"],
    deps = ["//base"],
)

cc_library(
    name = "parser",
    srcs = [
        "class_parser.h",
        "parse_code.cc",
        "parse_constant_pool.cc",
        "parse_members.cc",
        "parser.cc",
        "vm_annotations.cc",
        "vm_annotations.h",
    ],
    hdrs = ["parser.h"],
    visibility = [":users"],
    deps = [
        ":classfile",
        ":support",
        "//base",
    ],
)

cc_library(
    name = "analysis",
    srcs = [
        "liveness.cc",
        "reference_map.cc",
        "variables.cc",
    ],
    hdrs = [
        "liveness.h",
        "reference_map.h",
        "variables.h",
    ],
    visibility = [":users"],
    deps = [
        ":classfile",
        "//base",
    ],
)

cc_library(
    name = "boot_class_path",
    srcs = [
        "boot_class_path.cc",
        "jar_file.cc",
        "runtime_image.cc",
    ],
    hdrs = [
        "boot_class_path.h",
        "jar_file.h",
        "runtime_image.h",
    ],
    visibility = [":users"],
    deps = [
        "//base",
        "//third_party:zlib",
    ],
)

cc_library(
    name = "null_pointer_message",
    srcs = ["null_pointer_message.cc"],
    hdrs = ["null_pointer_message.h"],
    visibility = [":users"],
    deps = [
        ":classfile",
        ":support",
    ],
)

cc_test(
    name = "classfile_test",
    size = "small",
    srcs = [
        "boot_class_path_test.cc",
        "parser_test.cc",
        "reference_map_test.cc",
    ],
    deps = [
        ":analysis",
        ":boot_class_path",
        ":classfile",
        ":parser",
        "//classfile/testing:class_builder",
        "//classfile/testing:jdk",
        "//third_party:gtest_main",
    ],
)

genrule(
    name = "seed",
    testonly = True,
    srcs = [
        "byte_reader.h",
        "message.h",
        "//third_party:jdk_home",
    ],
    outs = ["seed.jar"],
    cmd = '"$$(cat $(execpath //third_party:jdk_home))/bin/jar" --create --file $@ --date 2020-01-01T00:00:00Z $(execpath byte_reader.h) $(execpath message.h)',
)

fuzz_test(
    name = "jar_fuzzer",
    data = ["seed.jar"],
    deps = [
        ":boot_class_path",
        "//base",
    ],
)
