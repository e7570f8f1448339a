load("//tests/harness:programs.bzl", "java_programs")

java_programs(name = "threads")
