package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "native_table",
    hdrs = ["native_table.h"],
    deps = [
        "//vm/core:headers",
        "//vm/core:ref",
    ],
)

SHARED_HEADERS = [
    "reflection.h",
    "stack_trace.h",
    "support.h",
]

cc_library(
    name = "headers",
    hdrs = SHARED_HEADERS,
    deps = [
        "//base",
        "//classfile",
        "//vm/core:headers",
        "//vm/core:ref",
    ],
)

cc_library(
    name = "natives",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = SHARED_HEADERS + ["native_table.h"],
    ),
    deps = [
        ":headers",
        ":native_table",
        "//barriers:access",
        "//base",
        "//classfile",
        "//classfile:null_pointer_message",
        "//modules",
        "//vm/agents:headers",
        "//vm/archive:headers",
        "//vm/boot:headers",
        "//vm/compiler:interface",
        "//vm/continuations:headers",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/foreign:headers",
        "//vm/invoke:headers",
        "//vm/jni:headers",
        "//vm/management:headers",
        "//vm/math",
        "//vm/threads:headers",
    ],
    alwayslink = True,
)
