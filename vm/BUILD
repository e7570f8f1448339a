load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    version = "0.1.0",
)

# All that knows Java and is the same in every runtime.
cc_library(
    name = "vm",
    visibility = ["//visibility:public"],
    deps = [
        "//vm/archive",
        "//vm/boot",
        "//vm/core",
        "//vm/interpreter",
        "//vm/invoke",
        "//vm/jni",
        "//vm/natives",
        "//vm/threads",
    ],
)
