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
    ],
)
