sh_test(
    name = "jars_test",
    size = "small",
    srcs = ["jars_test.sh"],
    data = ["jars"],
)
