cc_library(
    name = "compaction",
    srcs = [
        "compaction_plan.cc",
        "live_map.cc",
    ],
    hdrs = [
        "compaction_plan.h",
        "compactor.h",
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
