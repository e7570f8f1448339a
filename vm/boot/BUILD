package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "assembly",
    hdrs = ["assembly.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "jdk",
    srcs = ["jdk.cc"],
    hdrs = ["jdk.h"],
    visibility = ["//runtimes:__pkg__"],
)

# What the launcher reads of the VM's options.
cc_library(
    name = "launcher_options",
    hdrs = [
        "collector_flags.h",
        "option_words.h",
    ],
    visibility = ["//runtimes:__pkg__"],
)

cc_library(
    name = "headers",
    hdrs = glob(
        ["*.h"],
        exclude = [
            "assembly.h",
            "jdk.h",
        ],
    ),
    deps = [
        "//base",
        "//third_party:jni",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/memory:interface",
    ],
)

cc_library(
    name = "boot",
    srcs = glob(
        ["*.cc"],
        exclude = ["jdk.cc"],
    ),
    local_defines = ["TENON_VERSION=\\\"$(VERSION)\\\""],
    toolchains = ["//vm:version"],
    deps = [
        ":assembly",
        ":headers",
        ":jdk",
        "//base",
        "//classfile",
        "//third_party:abseil",
        "//third_party:jni",
        "//vm/agents:headers",
        "//vm/archive:headers",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/jni:headers",
        "//vm/management:headers",
        "//vm/memory:interface",
        "//vm/memory:statistics",
        "//vm/threads:headers",
    ],
    alwayslink = True,
)
