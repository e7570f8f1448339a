cc_library(
    name = "collection",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["bindings.h"],
    ),
    textual_hdrs = ["bindings.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//collectors:options",
        "//heap",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
        "//vm/settings",
        "//vm/stacks",
    ],
)
