package(default_visibility = ["//vm:__subpackages__"])

SHARED_HEADERS = [
    "attach.h",
    "commands.h",
    "heap_walk.h",
    "native_heap.h",
    "tables.h",
]

cc_library(
    name = "headers",
    hdrs = SHARED_HEADERS,
    deps = [
        "//base",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/natives:native_table",
    ],
)

cc_library(
    name = "management",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = SHARED_HEADERS,
    ),
    deps = [
        ":headers",
        "//base",
        "//third_party:abseil",
        "//third_party:jni",
        "//third_party:zlib",
        "//vm/agents:headers",
        "//vm/boot:headers",
        "//vm/compiler:interface",
        "//vm/continuations:headers",
        "//vm/core:headers",
        "//vm/core:ref",
        "//vm/jni:headers",
        "//vm/memory:interface",
        "//vm/memory:statistics",
        "//vm/natives:headers",
        "//vm/natives:native_table",
        "//vm/threads:headers",
    ],
    alwayslink = True,
)
