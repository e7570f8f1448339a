load("@tenon//runtimes:runtime.bzl", "runtime_test", "tenon_runtime")
load("@tenon//tools:component.bzl", "tenon_component")
load("@tenon//tools:java.bzl", "java_classes")
load("@tenon//tools:parts.bzl", "tenon_barrier_set")

# Optional: the build then stops at a Tenon whose barriers this was not written for.
tenon_component(
    name = "version",
    requires = {"@tenon//barriers:version": "0.1.0"},
    version = "1.0.0",
)

tenon_barrier_set(
    name = "counting",
    srcs = ["counting_barriers.cc"],
    cc_class = "counting::CountingBarriers",
    header = "counting_barriers.h",
    # It does all that the card set does.
    provides = [
        "card marking",
        "snapshot barrier",
    ],
    deps = [
        "@tenon//barriers",
        "@tenon//barriers:access",
        "@tenon//barriers:card_emitter_class",
        "@tenon//barriers:emitter",
        "@tenon//heap:layout",
    ],
)

tenon_runtime(
    name = "tenon-counting",
    archive = False,
    barriers = ":counting",
    collector = "@tenon//collectors:generational",
    jit = False,
)

runtime_test(
    name = "java_test",
    modes = {"collecting": [
        "-XX:GCStressInterval=4999",
        "-XX:+VerifyHeap",
    ]},
    programs = [
        "Dispatch",
        "Fields",
    ],
    runtime = ":tenon-counting",
)

java_classes(
    name = "classes",
    srcs = ["Stores.java"],
)

sh_test(
    name = "counting_test",
    size = "small",
    srcs = ["counting_test.sh"],
    data = [
        ":classes",
        ":tenon-counting",
    ],
)
