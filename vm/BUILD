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

exports_files(["jni/unbound_exports.cc"])

USES = [
    "//barriers:access",
    "//barriers:emitter",
    "//base",
    "//cds",
    "//classfile",
    "//classfile:analysis",
    "//classfile:boot_class_path",
    "//classfile:null_pointer_message",
    "//classfile:parser",
    "//classfile/verifier",
    "//collectors:options",
    "//collectors/concurrent:client",
    "//heap",
    "//heap:layout",
    "//jit:abi",
    "//modules",
    "//third_party:abseil",
    "//third_party:jni",
    "//third_party:zlib",
    "//vm/math",
]

# The folders become packages once none of them calls upward.
cc_library(
    name = "headers",
    hdrs = glob(
        ["**/*.h"],
        exclude = [
            "compilation/**",
            "interpreter/x64/**",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = USES,
)

cc_library(
    name = "vm",
    srcs = glob(
        [
            "*/*.cc",
            "*/*.S",
        ],
        exclude = [
            "archive/*",
            "collection/*",
            "compilation/*",
            "launch/*",
        ],
    ),
    local_defines = ["TENON_VERSION=\\\"$(VERSION)\\\""],
    toolchains = [":version"],
    visibility = ["//visibility:public"],
    deps = USES + [
        ":headers",
        ":launch",
    ],
    alwayslink = True,
)

cc_library(
    name = "launch",
    srcs = glob(["launch/*.cc"]),
    visibility = ["//visibility:public"],
    deps = USES + [":headers"],
    alwayslink = True,
)

cc_library(
    name = "archive",
    srcs = glob(["archive/*.cc"]),
    visibility = ["//visibility:public"],
    deps = USES + [":headers"],
    alwayslink = True,
)

cc_library(
    name = "no_archiver",
    srcs = glob(["archiver/none/*.cc"]),
    visibility = ["//visibility:public"],
    deps = USES + [":headers"],
    alwayslink = True,
)

cc_library(
    name = "no_compiler",
    srcs = glob(["compiler/none/*.cc"]),
    visibility = ["//visibility:public"],
    deps = USES + [":headers"],
    alwayslink = True,
)

cc_library(
    name = "collection",
    srcs = glob(["collection/*.cc"]),
    visibility = ["//visibility:public"],
    deps = USES + [":headers"],
    alwayslink = True,
)

cc_library(
    name = "compilation",
    srcs = glob(["compilation/**"]),
    visibility = ["//visibility:public"],
    deps = USES + [
        ":headers",
        "//jit",
        "//jit:code",
        "//jit:ir",
        "//jit:passes",
        "//jit:runtime",
    ],
    alwayslink = True,
)

cc_library(
    name = "generator",
    srcs = glob(["interpreter/x64/*"]),
    visibility = ["//visibility:public"],
    deps = USES + [
        ":headers",
        "//barriers:x64_assembler",
        "//third_party:xbyak",
    ],
    alwayslink = True,
)
