load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    requires = {
        "//barriers:version": "0.1.0",
        "//base:version": "0.1.1",
        "//cds:version": "0.2.0",
        "//classfile:version": "0.2.0",
        "//collectors:version": "0.1.1",
        "//heap:version": "0.1.1",
        "//jit:version": "0.2.0",
        "//modules:version": "0.1.1",
    },
    version = "0.1.1",
)

# All that knows Java and is the same in every runtime. Only the compiler and
# the debugger include the interpreter: the VM enters it through
# core/stubs.h.
cc_library(
    name = "vm",
    visibility = ["//visibility:public"],
    deps = [
        "//vm/boot",
        "//vm/interpreter",
    ],
)
