load("//tools:component.bzl", "tenon_component")

tenon_component(
    name = "version",
    requires = {
        "//base:version": "0.1.0",
        "//heap:version": "0.1.0",
    },
    version = "0.1.1",
)

cc_library(
    name = "evacuation",
    srcs = [
        "collection_set.cc",
        "copy_buffer.cc",
        "leaf_table.cc",
        "leases.cc",
        "remembered_set.cc",
        "work_queues.cc",
        "worker_pool.cc",
    ],
    hdrs = [
        "array_splitter.h",
        "card_slots.h",
        "collection_set.h",
        "copy_buffer.h",
        "copy_worker.h",
        "evacuator.h",
        "leaf_table.h",
        "leases.h",
        "object_batches.h",
        "plan.h",
        "remembered_set.h",
        "techniques.h",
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

cc_library(
    name = "fake_evacuation",
    testonly = True,
    hdrs = [
        "testing/fake_evacuation.h",
        "testing/schedule.h",
    ],
    deps = [
        ":evacuation",
        "//heap",
        "//heap:fake_client",
    ],
)

cc_test(
    name = "evacuation_test",
    size = "small",
    srcs = ["evacuation_test.cc"],
    deps = [
        ":fake_evacuation",
        "//third_party:gtest_main",
    ],
)

cc_binary(
    name = "evacuation_benchmark",
    testonly = True,
    srcs = ["evacuation_benchmark.cc"],
    deps = [
        ":fake_evacuation",
        "//third_party:benchmark_main",
    ],
)
