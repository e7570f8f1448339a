FACTS = "//runtimes:component_facts"

sh_test(
    name = "dependencies_test",
    size = "small",
    srcs = ["dependencies"],
    args = [
        "$(rootpath %s)" % FACTS,
        "docs/architecture.md",
    ],
    data = [
        FACTS,
        "//:docs/architecture.md",
    ],
)

LIBRARIES = "//runtimes:library_facts"

# The packages of vm/ may call these two ports, which are defined above them.
VM_PORTS = "^//vm/[a-z]+:[a-z]+ tenon::vm::(compiler|memory)::"

[sh_test(
    name = folder + "_layers_test",
    size = "small",
    srcs = ["layers"],
    args = [
        "$(rootpath %s)" % LIBRARIES,
        "$(rootpath @env//:bin/llvm-readelf)",
        folder,
        "$(rootpath %s)" % page,
    ] + ports,
    data = [
        page,
        LIBRARIES,
        "@env//:bin/llvm-readelf",
    ],
) for folder, page, ports in [
    ("collectors", "//collectors:README.md", []),
    ("jit", "//:docs/architecture.md", []),
    (
        "vm",
        "//:docs/architecture.md",
        ["'%s'" % VM_PORTS],
    ),
]]

sh_test(
    name = "headers_test",
    size = "small",
    srcs = ["headers"],
    args = [
        "check",
        "$(rootpath %s)" % FACTS,
        "$(rootpath headers.txt)",
    ],
    data = [
        "headers.txt",
        FACTS,
    ],
    tags = ["versions"],
)

# What `./dev record` runs.
sh_binary(
    name = "record",
    srcs = ["headers"],
    args = [
        "record",
        "$(rootpath %s)" % FACTS,
        "tools/components/headers.txt",
    ],
    data = [FACTS],
)

sh_test(
    name = "checks_test",
    size = "small",
    srcs = ["checks_test.sh"],
    data = [
        "dependencies",
        "headers",
        "layers",
    ],
)
