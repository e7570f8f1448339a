load("//tools:java.bzl", "java_classes")

package(default_visibility = ["//tests:__subpackages__"])

java_classes(
    name = "workloads",
    srcs = glob([
        "gc/*.java",
        "peak/*.java",
        "startup/*.java",
    ]),
)

java_classes(
    name = "modules",
    srcs = glob(["modular/**/*.java"]),
    module_source_path = "modular",
)
