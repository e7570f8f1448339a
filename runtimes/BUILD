load(":runtime.bzl", "tenon_runtime")

exports_files([
    "install",
    "libjvm.lds",
    "make-archives",
])

genrule(
    name = "training",
    srcs = [
        "Training.java",
        "//third_party:jdk_home",
    ],
    outs = ["training.jar"],
    cmd = """
        bin="$$(cat $(execpath //third_party:jdk_home))/bin"
        classes=$$(mktemp -d)
        "$$bin/javac" -d "$$classes" $(execpath Training.java)
        "$$bin/jar" --create --file $@ --main-class Training --date 2020-01-01T00:00:00Z -C "$$classes" .
        rm -r "$$classes"
    """,
    visibility = ["//visibility:public"],
)

tenon_runtime(
    name = "tenon",
    barriers = "//barriers:card_emitter",
    collector = "//vm/memory:generational",
    jit = "//vm/compiler:jit",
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
