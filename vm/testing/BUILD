load("//runtimes:generated.bzl", "memory_source")

package(
    default_testonly = True,
    default_visibility = ["//vm:__subpackages__"],
)

memory_source(
    name = "memory_source",
    out = "memory.cc",
    barriers = "//barriers:none",
    collector = "//collectors:none",
    runtime = "of the unit tests",
)

cc_binary(
    name = "interpreter_generator",
    linkopts = ["-static-libstdc++"],
    deps = [
        "//barriers:none",
        "//vm/interpreter/x64",
    ],
)

genrule(
    name = "interpreter",
    srcs = [":interpreter_generator"],
    outs = ["interpreter.S"],
    cmd = "$< $@",
)

# The smallest runtime, linked into the test itself so that the test can call any part of it. The
# JDK's native libraries need a libjvm.so, so the test's program goes by that name.
cc_library(
    name = "testing",
    srcs = [
        "interpreter.S",
        "memory.cc",
        "test_vm.cc",
    ],
    hdrs = ["test_vm.h"],
    additional_linker_inputs = ["//runtimes:libjvm.lds"],
    linkopts = [
        "-Wl,-soname,libjvm.so,--export-dynamic,-z,noexecstack",
        "-Wl,--version-script=$(execpath //runtimes:libjvm.lds)",
    ],
    deps = [
        "//barriers:none",
        "//base",
        "//classfile/testing:class_builder",
        "//classfile/testing:jdk",
        "//collectors:none",
        "//third_party:jni",
        "//vm",
        "//vm/archiver/none",
        "//vm/boot",
        "//vm/classes",
        "//vm/collection",
        "//vm/compiler/none",
        "//vm/core",
        "//vm/locks",
        "//vm/objects",
        "//vm/threads",
    ],
    alwayslink = True,
)
