"""Tests that run a Java program on a runtime and compare what it does with HotSpot."""

load("//tools:java.bzl", "JDK_ATTRS", "java_classes", "run_with_jdk")

# The ways in which every program is run, and their VM flags.
MODES = {
    "default": [],
    "interpreted": ["-Xint"],
    "compiled": ["-Xcomp", "-XX:+VerifyIR", "-Xmn2m"],
    "deoptimizing": ["-Xcomp", "-XX:+DeoptimizeALot"],
    "collecting": ["-Xcomp", "-XX:GCStressInterval=499", "-XX:+VerifyHeap"],
    "cold": ["-Xshare:off", "-XX:GCStressInterval=4999", "-XX:+VerifyHeap"],
}

_PROGRAM_ATTRS = JDK_ATTRS | {
    "classes": attr.label(allow_single_file = True),
    "native_libraries": attr.label_list(allow_files = True),
    "source": attr.label(allow_single_file = [".java"]),
    "_observe": attr.label(default = ":observe", allow_single_file = True),
}

def _hotspot_output_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    program = [ctx.file._observe, ctx.file.classes, ctx.file.source]
    run_with_jdk(
        ctx,
        # A program that fails on HotSpot too would pass while testing nothing.
        command = """"$1" "$JAVA_HOME/bin/java" "$2" "$3" -XX:-OmitStackTraceInFastThrow >"$4" 2>"$4.err"
            if tail -n 1 "$4" | grep -qxE 'exit status (1|134|137)' && ! grep -q '^// Fails' "$3"
            then echo "$3 fails on HotSpot:"; cat "$4" "$4.err"; exit 1; fi""",
        inputs = program + ctx.files.native_libraries,
        outputs = [output],
        arguments = [file.path for file in program + [output]],
        mnemonic = "HotSpot",
    )
    return [DefaultInfo(files = depset([output]))]

_hotspot_output = rule(_hotspot_output_impl, attrs = _PROGRAM_ATTRS)

_TEST_SCRIPT = """#!/bin/bash
{observe} {java} {classes} {source} {flags} | diff -au --label HotSpot --label {java} {expected} -
"""

def _program_test_impl(ctx):
    files = {
        "classes": ctx.file.classes,
        "expected": ctx.file.expected,
        "java": ctx.executable.runtime,
        "observe": ctx.file._observe,
        "source": ctx.file.source,
    }
    script = ctx.actions.declare_file(ctx.label.name)
    paths = {name: file.short_path for name, file in files.items()}
    ctx.actions.write(script, _TEST_SCRIPT.format(flags = " ".join(ctx.attr.flags), **paths), True)
    runfiles = ctx.runfiles(files.values() + ctx.files.native_libraries)
    return [DefaultInfo(
        executable = script,
        runfiles = runfiles.merge(ctx.attr.runtime[DefaultInfo].default_runfiles),
    )]

_program_test = rule(
    _program_test_impl,
    attrs = _PROGRAM_ATTRS | {
        "expected": attr.label(allow_single_file = True),
        "flags": attr.string_list(),
        "runtime": attr.label(executable = True, cfg = "target"),
    },
    test = True,
)

def java_programs(name, native_libraries = [], runtime = Label("//runtimes:tenon"), modes = MODES):
    """Makes a test `PROGRAM.MODE` of each Java file in the calling package, in each mode.

    Args:
      name: The name of the suite of all these tests.
      native_libraries: Shared libraries of this package that the programs load.
      runtime: The `tenon_runtime` to test.
      modes: The VM flags of each mode, which also becomes a tag of its tests.
    """
    sources = native.glob(["*.java"])
    classes = name + "_classes"
    java_classes(
        name = classes,
        testonly = True,
        srcs = sources + [Label(":sources")],
        options = Label(":javac.options"),
    )
    tests = []
    for source in sources:
        stem = source.removesuffix(".java")
        program = dict(classes = classes, native_libraries = native_libraries, source = source)
        _hotspot_output(name = stem + ".expected", testonly = True, **program)
        for mode, flags in modes.items():
            tests.append("%s.%s" % (stem, mode))
            _program_test(
                name = tests[-1],
                size = "small",
                timeout = "moderate",
                expected = stem + ".expected",
                flags = flags,
                runtime = runtime,
                tags = [mode],
                **program
            )
    native.test_suite(name = name, tests = tests)
