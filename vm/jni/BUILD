exports_files(["unbound_exports.cc"])

cc_library(
    name = "jni",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//classfile",
        "//heap:layout",
        "//third_party:abseil",
        "//third_party:jni",
        "//third_party:xbyak",
        "//vm/classes",
        "//vm/core",
        "//vm/diagnostics",
        "//vm/locks",
        "//vm/memory",
        "//vm/objects",
        "//vm/reflection",
        "//vm/settings",
        "//vm/signals",
        "//vm/stacks",
        "//vm/threads",
    ],
    alwayslink = True,
)

cc_test(
    name = "jni_test",
    size = "small",
    srcs = ["jni_test.cc"],
    copts = ["-O0"],
    deps = [
        ":jni",
        "//third_party:gtest_main",
        "//third_party:jni",
        "//vm/classes",
        "//vm/core",
        "//vm/objects",
        "//vm/settings",
        "//vm/testing",
    ],
)
