load("//tools:java.bzl", "java_classes")

package(default_visibility = ["//tests:__subpackages__"])

java_classes(
    name = "workloads",
    srcs = glob([
        "calls/*.java",
        "gc/*.java",
        "peak/*.java",
        "startup/*.java",
    ]),
)

# The applications of steady/ need libraries, so `./dev bench` compiles each when it runs.
java_classes(
    name = "loop",
    srcs = glob([
        "kernels/*.java",
        "loop/*.java",
    ]),
    options = "kernels/options",
)

cc_binary(
    name = "libcalls.so",
    srcs = ["calls/calls.cc"],
    linkshared = True,
    deps = ["//third_party:jni"],
)

java_classes(
    name = "modules",
    srcs = glob(["modular/**/*.java"]),
    module_source_path = "modular",
)

genrule(
    name = "agent_jar",
    srcs = [
        "startup/agent.mf",
        ":workloads",
        "//third_party:jdk_home",
    ],
    outs = ["agent.jar"],
    cmd = '"$$(cat $(execpath //third_party:jdk_home))/bin/jar" --create --file $@ ' +
          "--manifest $(execpath startup/agent.mf) -C $(execpath :workloads) Watcher.class",
)

# Start-up is timed from jars, which are all that HotSpot's ahead-of-time cache takes.
[genrule(
    name = jar.removesuffix(".jar") + "_jar",
    srcs = [
        classes,
        "//third_party:jdk_home",
    ],
    outs = [jar],
    cmd = '"$$(cat $(execpath //third_party:jdk_home))/bin/jar" --create --file $@ -C $(execpath %s)/%s .' % (classes, folder),
) for jar, classes, folder in [
    ("workloads.jar", ":workloads", ""),
    ("loop.jar", ":loop", ""),
    ("module_jars/api.jar", ":modules", "greeter.api"),
    ("module_jars/app.jar", ":modules", "greeter.app"),
    ("module_jars/impl.jar", ":modules", "greeter.impl"),
]]
