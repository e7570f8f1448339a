load("//tests/harness:programs.bzl", "java_programs")

java_programs(
    name = "jni",
    native_libraries = [
        ":embedder",
        ":libjnitest.so",
    ],
)

cc_binary(
    name = "libjnitest.so",
    testonly = True,
    srcs = [
        "hot_calls.cc",
        "leniencies.cc",
        "moving_handles.cc",
        "native_methods.cc",
        "native_test.h",
        "objects_from_native.cc",
        "references_and_threads.cc",
    ],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    linkshared = True,
    deps = ["//third_party:jni"],
)

cc_binary(
    name = "embedder",
    testonly = True,
    srcs = ["embedder.cc"],
    deps = ["//third_party:jni"],
)

sh_test(
    name = "exports_test",
    size = "small",
    srcs = ["exports_test.sh"],
    data = [
        "//runtimes:tenon",
        "//tests/command:prelude.sh",
        "//third_party:jdk_home",
        "//vm/jni:unbound_exports.cc",
        "@env//:bin/llvm-objdump",
        "@env//:bin/llvm-readelf",
    ],
)
