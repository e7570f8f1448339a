cc_library(
    name = "fuzz",
    testonly = True,
    srcs = ["fuzz.cc"],
    hdrs = ["fuzz.h"],
    linkopts = ["-fsanitize=fuzzer"],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//third_party:shared_libstdcxx",
    ],
    alwayslink = True,
)
