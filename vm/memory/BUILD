cc_library(
    name = "interface",
    hdrs = [
        "memory.h",
        "metadata_pressure.h",
        "requests.h",
    ],
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//barriers:access",
        "//base",
        "//vm/core:ref",
    ],
)

cc_library(
    name = "statistics",
    hdrs = ["statistics.h"],
    visibility = ["//vm:__subpackages__"],
    deps = [
        ":interface",
        "//base",
        "//collectors:options",
    ],
)

# All that an assembly needs besides its collector and its barrier set.
cc_library(
    name = "assembly",
    srcs = [
        "java_client.cc",
        "requests.cc",
        "soft_references.cc",
        "statistics.cc",
    ],
    hdrs = [
        "java_client.h",
        "soft_references.h",
    ],
    textual_hdrs = ["bindings.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":interface",
        ":statistics",
        "//base",
        "//collectors:options",
        "//collectors/concurrent:client",
        "//heap",
        "//vm/compiler:interface",
        "//vm/core:headers",
        "//vm/core:ref",
    ],
)
