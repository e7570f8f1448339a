cc_library(
    name = "compaction",
    srcs = [
        "compaction_plan.cc",
        "last_resorts.cc",
        "live_map.cc",
    ],
    hdrs = [
        "compaction_plan.h",
        "compactor.h",
        "large_referrers.h",
        "last_resorts.h",
        "live_map.h",
        "marker.h",
    ],
    visibility = ["//collectors:__subpackages__"],
    deps = [
        "//base",
        "//collectors:options",
        "//collectors/common",
        "//evacuation",
        "//heap",
        "//heap:layout",
    ],
)

cc_test(
    name = "compaction_test",
    size = "small",
    srcs = ["last_resorts_test.cc"],
    deps = [
        ":compaction",
        "//base",
        "//collectors:options",
        "//heap",
        "//third_party:gtest_main",
    ],
)
