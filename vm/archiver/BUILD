cc_library(
    name = "archiver",
    hdrs = glob(["*.h"]),
    visibility = ["//vm:__subpackages__"],
    deps = [
        "//base",
        "//vm/classes",
        "//vm/compiler",
        "//vm/core",
        "//vm/reflection",
    ],
)
