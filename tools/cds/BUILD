exports_files(["install"])

cc_library(
    name = "listing",
    srcs = ["listing.cc"],
    hdrs = ["listing.h"],
    deps = [
        "//base",
        "//third_party:abseil",
    ],
)

cc_binary(
    name = "tenon-cds",
    srcs = ["main.cc"],
    # Where `install` puts re2 and the C++ library.
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib/tenon/tools"],
    visibility = ["//visibility:public"],
    deps = [
        ":listing",
        "//base",
        "//cds",
        "//third_party:re2",
    ],
)

cc_test(
    name = "listing_test",
    size = "small",
    srcs = ["listing_test.cc"],
    deps = [
        ":listing",
        "//third_party:gtest_main",
    ],
)
