package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "ref",
    hdrs = ["ref.h"],
    deps = [
        "//base",
        "//heap:layout",
    ],
)

# The parts of the VM call each other, so they depend on headers alone and meet
# at link time.
cc_library(
    name = "headers",
    hdrs = glob(
        ["*.h"],
        exclude = ["ref.h"],
    ),
    deps = [
        ":ref",
        "//base",
        "//classfile",
        "//heap:layout",
        "//modules",
        "//vm/memory:interface",
    ],
)

cc_library(
    name = "core",
    srcs = glob(["*.cc"]),
    deps = [
        ":headers",
        ":ref",
        "//barriers:access",
        "//base",
        "//classfile",
        "//classfile:analysis",
        "//classfile:boot_class_path",
        "//classfile:parser",
        "//classfile/verifier",
        "//heap:layout",
        "//modules",
        "//third_party:abseil",
        "//vm/compiler:interface",
        "//vm/memory:interface",
    ],
    alwayslink = True,
)
