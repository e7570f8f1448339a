# What generated code knows about the heap.
cc_library(
    name = "layout",
    hdrs = [
        "card.h",
        "header.h",
        "mutator_state.h",
    ],
    visibility = ["//visibility:public"],
)
