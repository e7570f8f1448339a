load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    version = "0.1.0",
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
    ],
    visibility = [":users"],
)

cc_library(
    name = "parser",
    hdrs = ["parser.h"],
    visibility = [":users"],
    deps = [
        ":classfile",
        "//base",
    ],
)

cc_library(
    name = "analysis",
    hdrs = [
        "liveness.h",
        "reference_map.h",
    ],
    visibility = [":users"],
    deps = [
        ":classfile",
        "//base",
    ],
)

cc_library(
    name = "boot_class_path",
    hdrs = ["boot_class_path.h"],
    visibility = [":users"],
    deps = ["//base"],
)
