load("//runtimes:runtime.bzl", "runtime_test", "tenon_runtime")
load("//tools:component.bzl", "component_version")
load("//tools:parts.bzl", "tenon_barrier_set")
load(":analysis.bzl", "refusal_test")

package(default_testonly = True)

# The least that can be assembled.
tenon_runtime(
    name = "bare",
    archive = False,
    barriers = "//barriers:none",
    collector = "//collectors:none",
    jit = False,
    visibility = ["//tests/package:__pkg__"],
)

runtime_test(
    name = "bare_test",
    programs = [
        "Switches",
        "NativeMethods",
    ],
    runtime = ":bare",
)

tenon_barrier_set(
    name = "demanding",
    cc_class = "Demanding",
    header = "demanding.h",
    needs = {"forwarding": "to heal slots"},
    tags = ["manual"],
)

[(
    tenon_runtime(
        name = name,
        barriers = barriers,
        collector = collector,
        tags = ["manual"],
    ),
    refusal_test(
        name = name + "_test",
        size = "small",
        message = message,
        target = name,
    ),
) for name, collector, barriers, message in [
    (
        "too_few_barriers",
        "//collectors:generational",
        "//barriers:none",
        'The collector //collectors:generational needs "card marking" to find the old slots that refer to young objects, and //barriers:none does not provide that.',
    ),
    (
        "too_simple_a_collector",
        "//collectors:none",
        ":demanding",
        'The barrier set //tests/assembly:demanding needs "forwarding" to heal slots, and //collectors:none does not provide that.',
    ),
    (
        "half_a_barrier_set",
        "//collectors:generational",
        "//barriers:card_emitter",
        "`barriers` is //barriers:card_emitter, which was not declared with tenon_barrier_set.",
    ),
]]

[component_version(
    name = version,
    version = version,
) for version in [
    "0.3.1",
    "2.3.1",
]]

# These are analysed with every test run, so they must be met.
[component_version(
    name = "%s_meets_%s" % (actual, required),
    requires = {actual: required},
    version = "1.0.0",
) for actual, required in [
    ("0.3.1", "0.3.0"),
    ("2.3.1", "2.3.1"),
    ("2.3.1", "2.0.5"),
]]

[(
    component_version(
        name = "%s_misses_%s" % (actual, required),
        requires = {actual: required},
        tags = ["manual"],
        version = "1.0.0",
    ),
    refusal_test(
        name = "%s_misses_%s_test" % (actual, required),
        size = "small",
        message = message,
        target = "%s_misses_%s" % (actual, required),
    ),
) for actual, required, message in [
    ("0.3.1", "0.3.2", "0.3.2 or later, before 0.4.0, but tests/assembly is 0.3.1"),
    ("0.3.1", "0.2.0", "0.2.0 or later, before 0.3.0, but tests/assembly is 0.3.1"),
    ("2.3.1", "1.10.0", "1.10.0 or later, before 2.0.0, but tests/assembly is 2.3.1"),
    ("2.3.1", "2.3", "is not MAJOR.MINOR.PATCH"),
]]
