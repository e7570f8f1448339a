load("//tools:component.bzl", "tenon_component")
load("//tools:java.bzl", "java_classes")

tenon_component(
    name = "version",
    requires = {
        "//barriers:version": "0.1.0",
        "//base:version": "0.1.1",
        "//classfile:version": "0.2.0",
        "//heap:version": "0.1.1",
    },
    version = "0.2.0",
)

cc_library(
    name = "abi",
    hdrs = ["abi.h"],
    visibility = ["//vm:__subpackages__"],
)

cc_library(
    name = "ir",
    srcs = glob(
        ["ir/*.cc"],
        exclude = ["ir/*_test.cc"],
    ),
    hdrs = ["handles.h"] + glob(["ir/*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = ["//base"],
)

cc_library(
    name = "runtime",
    srcs = ["context_profile.cc"],
    hdrs = [
        "context_profile.h",
        "request.h",
        "runtime.h",
    ],
    visibility = ["//vm:__subpackages__"],
    deps = [
        ":ir",
        "//base",
        "//classfile",
    ],
)

cc_library(
    name = "builder",
    srcs = ["builder/builder.cc"],
    hdrs = ["builder/builder.h"],
    deps = [
        ":ir",
        ":runtime",
    ],
)

cc_library(
    name = "intrinsics",
    srcs = glob(["frontend/intrinsics/*.cc"]) + [
        "frontend/intrinsics/copies.h",
        "frontend/intrinsics/routines.h",
        "frontend/intrinsics/species.h",
        "frontend/intrinsics/tables.h",
    ],
    hdrs = [
        "frontend/intrinsics/call.h",
        "frontend/intrinsics/intrinsics.h",
        "frontend/intrinsics/names.h",
    ],
    visibility = [
        "//runtimes:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//vm:__subpackages__",
    ],
    deps = [
        ":builder",
        ":ir",
        ":runtime",
        "//base",
        "//classfile",
        "//heap:layout",
    ],
)

cc_library(
    name = "frontend",
    srcs = glob(
        [
            "frontend/*.cc",
            "frontend/*.h",
        ],
        exclude = [
            "frontend/*_test.cc",
            "frontend/frontend.h",
        ],
    ),
    hdrs = ["frontend/frontend.h"],
    deps = [
        ":abi",
        ":builder",
        ":intrinsics",
        ":ir",
        ":runtime",
        "//base",
        "//classfile",
        "//classfile:analysis",
    ],
)

cc_library(
    name = "scalar",
    srcs = glob(["passes/scalar/*.cc"]),
    hdrs = glob(["passes/scalar/*.h"]),
    deps = [
        ":abi",
        ":ir",
        "//base",
    ],
)

cc_library(
    name = "objects",
    srcs = glob(["passes/objects/*.cc"]),
    hdrs = glob(["passes/objects/*.h"]),
    deps = [
        ":ir",
        ":scalar",
        "//base",
    ],
)

cc_library(
    name = "loops",
    srcs = glob(["passes/loops/*.cc"]),
    hdrs = glob(["passes/loops/*.h"]),
    deps = [
        ":ir",
        ":scalar",
        "//base",
    ],
)

cc_library(
    name = "passes",
    srcs = glob(
        ["passes/*.cc"],
        exclude = ["passes/*_test.cc"],
    ),
    hdrs = glob(["passes/*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        ":ir",
        ":loops",
        ":objects",
        ":scalar",
    ],
)

cc_library(
    name = "regalloc",
    srcs = glob(
        ["regalloc/*.cc"],
        exclude = ["regalloc/*_test.cc"],
    ),
    hdrs = glob(["regalloc/*.h"]),
    deps = [
        ":ir",
        "//base",
    ],
)

cc_library(
    name = "code",
    srcs = glob(
        ["code/*.cc"],
        exclude = ["code/*_test.cc"],
    ),
    hdrs = glob(["code/*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        ":ir",
        ":runtime",
        "//base",
    ],
)

cc_library(
    name = "lowering",
    srcs = glob(
        ["lowering/*.cc"],
        exclude = ["lowering/*_test.cc"],
    ) + ["lowering/rewriter.h"],
    hdrs = ["lowering/lowering.h"],
    deps = [
        ":builder",
        ":ir",
        ":runtime",
        "//base",
        "//heap:layout",
    ],
)

cc_library(
    name = "backend",
    srcs = glob(
        ["backend/*.cc"],
        exclude = ["backend/*_test.cc"],
    ),
    hdrs = glob(["backend/*.h"]),
    deps = [
        ":code",
        ":ir",
        ":regalloc",
        ":runtime",
    ],
)

cc_library(
    name = "x64",
    srcs = glob(
        ["x64/*.cc"],
        exclude = ["x64/*_test.cc"],
    ) + [
        "x64/assembler.h",
        "x64/generator.h",
    ],
    hdrs = [
        "x64/target.h",
    ],
    deps = [
        ":abi",
        ":backend",
        ":code",
        ":ir",
        ":regalloc",
        ":runtime",
        "//barriers:access",
        "//barriers:emitter",
        "//barriers:x64_assembler",
        "//base",
        "//heap:layout",
        "//third_party:xbyak",
    ],
)

cc_library(
    name = "jit",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    visibility = ["//vm:__subpackages__"],
    deps = [
        ":backend",
        ":code",
        ":frontend",
        ":ir",
        ":lowering",
        ":passes",
        ":runtime",
        ":x64",
        "//barriers:emitter",
        "//base",
    ],
)

java_classes(
    name = "test_classes",
    testonly = True,
    srcs = ["testing/Cases.java"],
)

cc_library(
    name = "testing",
    testonly = True,
    srcs = glob(["testing/*.cc"]),
    hdrs = glob(["testing/*.h"]),
    copts = ["-O0"],
    data = [":test_classes"],
    deps = [
        ":backend",
        ":code",
        ":ir",
        ":lowering",
        ":runtime",
        ":x64",
        "//barriers:emitter",
        "//barriers:none_emitter",
        "//base",
        "//classfile",
        "//classfile:boot_class_path",
        "//classfile:parser",
        "//classfile/testing:jdk",
        "//heap:layout",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "jit_test",
    size = "small",
    srcs = glob(["*/*_test.cc"]),
    copts = ["-O0"],
    data = glob(["*/testdata/*.ir"]),
    deps = [
        ":code",
        ":frontend",
        ":ir",
        ":lowering",
        ":passes",
        ":regalloc",
        ":runtime",
        ":scalar",
        ":testing",
        ":x64",
        "//base",
        "//heap:layout",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "jit_benchmark",
    testonly = True,
    srcs = ["jit_benchmark.cc"],
    deps = [
        ":ir",
        ":passes",
        "//base",
        "//third_party:benchmark_main",
    ],
)
