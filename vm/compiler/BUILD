cc_library(
    name = "compiler",
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/core",
        "//vm/memory",
    ],
)
