cc_library(
    name = "access",
    hdrs = ["access.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "emitter",
    srcs = ["emitter.cc"],
    hdrs = [
        "assembler.h",
        "emitter.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":access"],
)

cc_library(
    name = "x64_assembler",
    srcs = ["x64_assembler.cc"],
    hdrs = ["x64_assembler.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":emitter",
        "//heap:layout",
        "//third_party:xbyak",
    ],
)

# Each emitter defines LinkedEmitter(), so a program links exactly one.
cc_library(
    name = "none_emitter",
    srcs = ["none_emitter.cc"],
    visibility = ["//visibility:public"],
    deps = [":emitter"],
)

cc_library(
    name = "card_emitter",
    srcs = ["card_emitter.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":emitter",
        "//heap:layout",
    ],
)
