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
    barriers = "//barriers:card",
    collector = "//collectors:generational",
    visibility = ["//visibility:public"],
)

tenon_runtime(
    name = "tenon-mini",
    barriers = "//barriers:none",
    collector = "//collectors:none",
    jit = False,
    visibility = ["//visibility:public"],
)

cc_library(
    name = "launcher",
    srcs = ["launcher.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:jni",
        "//vm/boot:jdk",
        "//vm/boot:launcher_options",
    ],
    alwayslink = True,
)
