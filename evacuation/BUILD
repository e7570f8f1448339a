load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.0",
        "//heap:version": "0.1.0",
    },
    version = "0.1.0",
)

cc_library(
    name = "evacuation",
    srcs = [
        "collection_set.cc",
        "copy_buffer.cc",
        "remembered_set.cc",
        "work_queues.cc",
        "worker_pool.cc",
    ],
    hdrs = [
        "array_splitter.h",
        "collection_set.h",
        "copy_buffer.h",
        "copy_worker.h",
        "evacuator.h",
        "plan.h",
        "remembered_set.h",
        "tracer.h",
        "work_queues.h",
        "worker_pool.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//heap",
        "//heap:layout",
    ],
)

cc_test(
    name = "evacuation_test",
    size = "small",
    srcs = ["evacuation_test.cc"],
    deps = [
        ":evacuation",
        "//heap",
        "//heap:fake_client",
        "//third_party:gtest_main",
    ],
)
