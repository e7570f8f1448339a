cc_library(
    name = "common",
    srcs = [
        "background_task.cc",
        "caretaker.cc",
        "collector_log.cc",
    ],
    hdrs = [
        "background_task.h",
        "caretaker.h",
        "collector_log.h",
        "marking_end.h",
        "reference_processor.h",
        "snapshot_marker.h",
        "snapshot_marking.h",
        "verifier.h",
    ],
    visibility = ["//collectors:__subpackages__"],
    deps = [
        "//base",
        "//collectors:options",
        "//evacuation",
        "//heap",
        "//heap:layout",
    ],
)

cc_test(
    name = "common_test",
    size = "small",
    srcs = [
        "background_task_test.cc",
        "collector_log_test.cc",
    ],
    deps = [
        ":common",
        "//base",
        "//collectors:options",
        "//heap",
        "//third_party:gtest_main",
    ],
)
