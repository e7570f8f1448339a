load(":runtime.bzl", "tenon_runtime")

exports_files([
    "install",
    "libjvm.lds",
])

tenon_runtime(
    name = "tenon",
    barriers = "//barriers:card_emitter",
    collector = "//vm/memory:generational",
    jit = "//vm/compiler:none",
    visibility = ["//visibility:public"],
)

tenon_runtime(
    name = "tenon-mini",
    barriers = "//barriers:none_emitter",
    collector = "//vm/memory:no_collection",
    jit = "//vm/compiler:none",
    visibility = ["//visibility:public"],
)

cc_library(
    name = "launcher",
    srcs = ["launcher.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:jni",
        "//vm/boot:jdk",
    ],
    alwayslink = True,
)
