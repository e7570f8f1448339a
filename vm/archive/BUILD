package(default_visibility = ["//vm:__subpackages__"])

PUBLIC_HEADERS = [
    "archive.h",
    "archived_classes.h",
    "snapshot.h",
]

cc_library(
    name = "headers",
    hdrs = PUBLIC_HEADERS,
    deps = [
        "//base",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/natives:native_table",
    ],
)

cc_library(
    name = "archive",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS + ["no_archive.cc"],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":headers",
        "//base",
        "//cds",
        "//classfile",
        "//classfile:boot_class_path",
        "//classfile:parser",
        "//heap:layout",
        "//modules",
        "//third_party:abseil",
        "//vm/agents:headers",
        "//vm/boot:headers",
        "//vm/compiler:archiving",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/interpreter:prelinking",
        "//vm/memory:interface",
        "//vm/natives:native_table",
        "//vm/threads:headers",
    ],
    alwayslink = True,
)

cc_library(
    name = "none",
    srcs = ["no_archive.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":headers",
        "//base",
        "//vm/core:headers",
    ],
)
