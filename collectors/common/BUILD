cc_library(
    name = "common",
    srcs = [
        "background_task.cc",
        "caretaker.cc",
        "pause_log.cc",
    ],
    hdrs = [
        "background_task.h",
        "caretaker.h",
        "marking_end.h",
        "pause_log.h",
        "reference_processor.h",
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
    srcs = ["background_task_test.cc"],
    deps = [
        ":common",
        "//third_party:gtest_main",
    ],
)
