load("//tools/components:facts.bzl", "component_facts")
load("//tools/components:libraries.bzl", "library_facts")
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

# It also holds the notices that go into an image.
genrule(
    name = "linker",
    srcs = glob(["linker/*.java"]) + [
        "make-linker",
        "//:LICENSE",
        "//:NOTICE",
        "//third_party:jdk_home",
        "//third_party:licenses",
    ],
    outs = ["linker.jar"],
    cmd = '$(execpath make-linker) "$$(cat $(execpath //third_party:jdk_home))" $@',
    visibility = ["//visibility:public"],
)

genrule(
    name = "release",
    outs = ["release.txt"],
    cmd = """printf '%s="%s"\\n' IMPLEMENTOR 'The Tenon project' IMPLEMENTOR_VERSION Tenon-$(VERSION) \\
        JVM_VARIANT Tenon JVM_VERSION $(VERSION) >$@""",
    toolchains = ["//vm:version"],
    visibility = ["//visibility:public"],
)

tenon_runtime(
    name = "tenon",
    barriers = "//barriers:card",
    collector = "//collectors:generational",
    visibility = ["//visibility:public"],
)

tenon_runtime(
    name = "tenon-lowpause",
    barriers = "//barriers:load_reference",
    collector = "//collectors/concurrent",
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
    srcs = [
        "jdk_folder.cc",
        "jdk_folder.h",
        "launcher.cc",
    ],
    data = ["tenon-jdk"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:jni",
        "//vm/launch",
    ],
    alwayslink = True,
)

SHIPPED_RUNTIMES = [
    ":tenon",
    ":tenon-lowpause",
    ":tenon-mini",
]

genrule(
    name = "version",
    outs = ["version.txt"],
    cmd = "echo $(VERSION) >$@",
    toolchains = ["//vm:version"],
)

# What `./dev install` and `./dev package` run.
sh_binary(
    name = "distribution",
    srcs = ["distribute"],
    data = SHIPPED_RUNTIMES + [
        "install",
        "version.txt",
        "//:LICENSE",
        "//:NOTICE",
        "//third_party:licenses",
        "//tools/cds:install",
        "//tools/cds:tenon-cds",
        "@env//:bin/llvm-strip",
    ],
    visibility = ["//tests:__subpackages__"],
)

component_facts(
    name = "component_facts",
    visibility = ["//tools/components:__pkg__"],
    deps = SHIPPED_RUNTIMES + ["//vm/interpreter/x64"],
)

library_facts(
    name = "library_facts",
    folders = [
        "collectors",
        "jit",
        "vm",
    ],
    visibility = ["//tools/components:__pkg__"],
    deps = SHIPPED_RUNTIMES + [
        "//vm/archiver/none",
        "//vm/interpreter/x64",
    ],
)
