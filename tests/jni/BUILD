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
