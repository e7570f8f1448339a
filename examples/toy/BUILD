cc_library(
    name = "language",
    srcs = ["compiler.cc"],
    hdrs = [
        "compiler.h",
        "machine.h",
        "value.h",
    ],
    deps = [
        "//base",
        "//heap",
    ],
)

cc_library(
    name = "memory",
    hdrs = [
        "client.h",
        "memory.h",
    ],
    deps = [
        ":language",
        "//barriers",
        "//barriers:access",
        "//barriers:load_reference_barriers",
        "//base",
        "//collectors:generational",
        "//collectors:options",
        "//collectors/concurrent",
        "//collectors/concurrent:client",
        "//collectors/concurrent:simple_world",
        "//heap",
        "//heap:layout",
    ],
)

cc_binary(
    name = "toy",
    srcs = ["main.cc"],
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    deps = [
        ":language",
        ":memory",
        "//base",
        "//collectors:options",
    ],
)

sh_test(
    name = "toy_test",
    size = "small",
    timeout = "moderate",
    srcs = ["toy_test.sh"],
    data = [
        "trees.toy",
        ":toy",
    ],
)

cc_binary(
    name = "trees_benchmark",
    srcs = ["trees_benchmark.cc"],
    data = ["trees.toy"],
    deps = [
        ":language",
        ":memory",
        "//third_party:benchmark_main",
        "//third_party:boehm",
    ],
)
