package(
    default_testonly = True,
    default_visibility = ["//classfile:users"],
)

cc_library(
    name = "class_builder",
    srcs = ["class_builder.cc"],
    hdrs = ["class_builder.h"],
    deps = [
        "//base",
        "//classfile",
        "//classfile:parser",
    ],
)

cc_library(
    name = "jdk",
    srcs = ["jdk.cc"],
    hdrs = ["jdk.h"],
    data = ["//third_party:jdk_home"],
    local_defines = ["TENON_JDK_HOME_FILE=\\\"$(rootpath //third_party:jdk_home)\\\""],
    deps = [
        "//base",
        "//classfile:boot_class_path",
    ],
)

cc_library(
    name = "world",
    hdrs = ["world.h"],
    deps = [
        ":jdk",
        "//base",
        "//classfile",
        "//classfile:parser",
        "//classfile/verifier",
    ],
)
