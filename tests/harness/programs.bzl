"""Tests that run a Java program on a runtime and compare what it does with HotSpot."""

load("//tools:java.bzl", "JDK_ATTRS", "java_classes", "run_with_jdk")

# The folders of programs. Each calls `java_programs`.
_FOLDERS = [
    "agents",
    "compiler",
    "foreign",
    "invoke",
    "jni",
    "language",
    "library",
    "linking",
    "management",
    "memory",
    "threads",
]

# The ways in which every program is run, and their VM flags. With none, the archive cache is on too.
MODES = {
    "default": [],
    "interpreted": ["-Xint"],
    "compiled": ["-Xcomp", "-XX:+VerifyIR", "-Xmn2m"],
    "deoptimizing": ["-Xcomp", "-XX:+DeoptimizeALot"],
    "collecting": ["-Xcomp", "-XX:GCStressInterval=499", "-XX:+VerifyHeap"],
    "cold": ["-Xshare:off", "-XX:GCStressInterval=4999", "-XX:+VerifyHeap"],
}

_CDS = attr.label(default = "//tools/cds:tenon-cds", executable = True, cfg = "target")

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
CDS={cds} {observe} {java} {classes} {source} {flags} | diff -au --label HotSpot --label {java} {expected} -
"""

def _program_test_impl(ctx):
    files = {
        "cds": ctx.executable._cds,
        "classes": ctx.file.classes,
        "expected": ctx.file.expected,
        "java": ctx.executable.runtime,
        "observe": ctx.file._observe,
        "source": ctx.file.source,
    }
    script = ctx.actions.declare_file(ctx.label.name)
    paths = {name: file.short_path for name, file in files.items()}
    if ctx.attr.flags:
        paths["cds"] = ""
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
        "_cds": _CDS,
    },
    test = True,
)

_FolderInfo = provider(
    doc = "The programs of one folder.",
    fields = {
        "programs": "For each: its name, and the files `classes`, `source` and `expected`.",
        "shared": "The other files that they need.",
    },
)

def _folder_impl(ctx):
    programs = [
        struct(
            name = source.basename.removesuffix(".java"),
            classes = ctx.file.classes,
            source = source,
            expected = expected,
        )
        for source, expected in zip(ctx.files.sources, ctx.files.expected)
    ]
    return [_FolderInfo(programs = programs, shared = ctx.files.native_libraries)]

_folder = rule(
    _folder_impl,
    attrs = {
        "classes": attr.label(allow_single_file = True),
        "expected": attr.label_list(),
        "native_libraries": attr.label_list(allow_files = True),
        "sources": attr.label_list(allow_files = [".java"]),
    },
)

def java_programs(name, native_libraries = [], runtime = Label("//runtimes:tenon"), modes = MODES):
    """Makes a test `PROGRAM.MODE` of each Java file in the calling package, in each mode.

    Args:
      name: The folder's name, which the suite of all these tests gets.
      native_libraries: Shared libraries of this package that the programs load.
      runtime: The `tenon_runtime` to test.
      modes: The VM flags of each mode, which also becomes a tag of its tests.
    """
    if name not in _FOLDERS:
        fail("Add \"%s\" to _FOLDERS in tests/harness/programs.bzl, so that runtime_test finds it." % name)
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
    _folder(
        name = "programs",
        testonly = True,
        classes = classes,
        expected = [source.removesuffix(".java") + ".expected" for source in sources],
        native_libraries = native_libraries,
        sources = sources,
        visibility = ["//visibility:public"],
    )

def _quote(word):
    return "'%s'" % word.replace("'", "'\\''")

def _suite_test_impl(ctx):
    lines = []
    files = []
    known = {}
    for name, folder in zip(_FOLDERS, ctx.attr._folders):
        for program in folder[_FolderInfo].programs:
            names = [name, program.name, name + "/" + program.name]
            known.update([(each, True) for each in names])
            wanted = not ctx.attr.programs or any([each in ctx.attr.programs for each in names])
            if wanted and not any([each in ctx.attr.exclude for each in names]):
                own = [program.classes, program.source, program.expected]
                lines.append("\t".join([names[-1]] + [file.short_path for file in own]) + "\n")
                files += own + folder[_FolderInfo].shared
    for name in ctx.attr.programs + ctx.attr.exclude:
        if name not in known:
            fail("tests/ has no program or folder named %s." % name)
    if not lines:
        fail("`exclude` leaves no program to run.")

    listing = ctx.actions.declare_file(ctx.label.name + ".programs")
    ctx.actions.write(listing, "".join(lines))
    command = [ctx.file._suite, ctx.file._observe, ctx.executable.runtime, listing]
    words = ["./" + file.short_path for file in command] + ctx.attr.flags
    script = ctx.actions.declare_file(ctx.label.name)
    cds = "" if ctx.attr.flags else "./" + ctx.executable._cds.short_path
    ctx.actions.write(script, "#!/bin/bash\nCDS=%s exec %s\n" % (cds, " ".join([_quote(word) for word in words])), True)
    files.append(ctx.executable._cds)
    return [DefaultInfo(
        executable = script,
        runfiles = ctx.runfiles(files + command).merge(ctx.attr.runtime[DefaultInfo].default_runfiles),
    )]

_suite_test = rule(
    _suite_test_impl,
    attrs = {
        "exclude": attr.string_list(),
        "flags": attr.string_list(),
        "programs": attr.string_list(),
        "runtime": attr.label(executable = True, cfg = "target"),
        "_cds": _CDS,
        "_folders": attr.label_list(default = ["//tests/%s:programs" % name for name in _FOLDERS]),
        "_observe": attr.label(default = ":observe", allow_single_file = True),
        "_suite": attr.label(default = ":suite", allow_single_file = True),
    },
    test = True,
)

def runtime_test(name, runtime, modes = {"default": []}, programs = [], exclude = [], **common):
    """Runs the Java programs of tests/ on a runtime, and compares each with HotSpot.

    It makes a test `NAME.MODE` for each mode. `--test_filter=REGEX` picks among the programs.

    Args:
      name: The name of the suite of these tests.
      runtime: The `tenon_runtime` to test.
      modes: The VM flags of each mode, which also becomes a tag of its test. `MODES` has those
        of `tenon`.
      programs: The folders of tests/ and the programs to run, such as `memory` or `Switches`. All
        of them by default.
      exclude: Those to leave out.
      **common: Attributes for the tests, such as `shard_count` and `tags`.
    """
    tags = common.pop("tags", [])
    common.setdefault("timeout", "long")
    for mode, flags in modes.items():
        _suite_test(
            name = "%s.%s" % (name, mode),
            exclude = exclude,
            flags = flags,
            programs = programs,
            runtime = runtime,
            tags = tags + [mode],
            **common
        )
    native.test_suite(
        name = name,
        tags = [tag for tag in tags if tag == "manual"],
        tests = ["%s.%s" % (name, mode) for mode in modes],
    )
