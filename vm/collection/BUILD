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
        "//third_party:abseil",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/memory",
        "//vm/objects",
        "//vm/settings",
        "//vm/stacks",
    ],
)

cc_test(
    name = "collection_test",
    size = "small",
    srcs = ["collection_test.cc"],
    copts = ["-O0"],
    deps = [
        ":collection",
        "//third_party:gtest_main",
        "//vm/objects",
        "//vm/testing",
    ],
)
