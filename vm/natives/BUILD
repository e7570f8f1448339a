package(default_visibility = ["//vm:__subpackages__"])

cc_library(
    name = "native_table",
    hdrs = ["native_table.h"],
    deps = ["//vm/core:headers"],
)
