"""Assembles components into a Java runtime, and tests it."""

load("//tests/harness:programs.bzl", _MODES = "MODES", _runtime_test = "runtime_test")
load(":generated.bzl", "listing_source", "memory_source")

MODES = _MODES
runtime_test = _runtime_test

# A runtime needs nothing but glibc, and the shared C++ library would cost each start 0.8 ms.
STANDALONE = [
    "-static-libgcc",
    "-static-libstdc++",
]

_ARCHIVES = [
    "base.profile",
    "base.tsa",
    "classes.tsa",
]

def _interpreter(name, barriers, common):
    """Makes the interpreter's machine code, which has the barriers in it."""
    generator = name + "_interpreter_generator"
    native.cc_binary(
        name = generator,
        linkopts = STANDALONE,
        deps = [Label("//vm/interpreter/x64"), barriers],
        **common
    )

    # The generator is in `srcs`: in `tools`, it and all that it uses would be compiled again.
    native.genrule(
        name = name + "_interpreter",
        srcs = [generator],
        outs = [name + "_interpreter.S"],
        cmd = "$(execpath %s) $@" % generator,
        **common
    )
    return name + "_interpreter.S"

def _archives(name, library, jdk_home, common):
    """Trains the library, and returns the files that result."""
    archives = [library.removesuffix("libjvm.so") + file for file in _ARCHIVES]
    make_archives = Label("//runtimes:make-archives")
    training = Label("//runtimes:training.jar")
    native.genrule(
        name = name + "_archives",
        srcs = [jdk_home, library, make_archives, training],
        outs = archives,
        cmd = '$(execpath %s) "$$(cat $(execpath %s))" $(execpath %s) "$$(dirname $(execpath %s))"' %
              (make_archives, jdk_home, training, library),
        **common
    )
    return archives

def tenon_runtime(name, collector, barriers, jit = True, archive = True, visibility = None, **common):
    """Links the VM with a choice of components into a library, a command and a base archive.

    The VM is compiled once for all runtimes. Only the collector's loops and the interpreter are
    made for each. The outputs are laid out as they are installed:

        NAME/bin/NAME                  takes the command line of `java`
        NAME/lib/tenon/NAME/libjvm.so  also loads in the JDK's launchers, with -XXaltjvm=
        NAME/lib/tenon/NAME/jdk-home   names the JDK to use when JAVA_HOME is not a JDK 25
        NAME/lib/tenon/NAME/base.tsa   the base archive; classes.tsa is the same before boot
        NAME/lib/tenon/NAME/base.profile  what they hold, to make one for another JDK
        NAME/lib/tenon/NAME/linker.jar has jlink and jpackage put this runtime into their images
        NAME/lib/tenon/NAME/release    the lines that it changes in a JDK's `release` file

    Args:
      name: The name of the command, and of the target that builds and runs it.
      collector: A `tenon_collector`, such as `//collectors:generational`.
      barriers: A `tenon_barrier_set` that provides what the collector needs.
      jit: Whether to link the compiler. Without it, everything is interpreted.
      archive: Whether to link the archive code and make a base archive. Without it, every start
        is a cold boot.
      visibility: That of the target `name`.
      **common: Attributes for all the targets, such as `tags` and `testonly`.
    """
    for option, value in [("jit", jit), ("archive", archive)]:
        if type(value) != "bool":
            fail("`%s` of the runtime %s is %r, but must be True or False." % (option, name, value))
    folder = "%s/lib/tenon/%s/" % (name, name)
    library = folder + "libjvm.so"
    jdk_home = folder + "jdk-home"
    command = "%s/bin/%s" % (name, name)
    exports = Label("//runtimes:libjvm.lds")
    choices = dict(common, barriers = barriers, collector = collector, runtime = name)
    parts = [
        Label("//vm"),
        Label("//vm/archive" if archive else "//vm/archiver/none"),
        Label("//vm/compilation/policy" if jit else "//vm/compiler/none"),
        name + "_memory",
    ]

    memory_source(name = name + "_memory_source", out = name + "_memory.cc", **choices)
    native.cc_library(
        name = name + "_memory",
        srcs = [name + "_memory.cc"],
        features = ["tidy_generated_sources"],
        deps = [Label("//vm/collection"), collector, barriers],
        alwayslink = True,
        **common
    )
    listing_source(
        name = name + "_listing_source",
        out = name + "_listing.cc",
        archive = archive,
        jit = jit,
        deps = parts,
        **choices
    )
    native.cc_binary(
        name = library,
        srcs = [_interpreter(name, barriers, common), name + "_listing.cc"],
        additional_linker_inputs = [exports],
        linkopts = STANDALONE + [
            "-Wl,--version-script=$(execpath %s)" % exports,
            "-Wl,-soname,libjvm.so",
            "-lc",  # Before libm, which then need not be loaded for frexp.
            "-Wl,-Bsymbolic,-z,defs,-z,noexecstack,-z,nodelete",
        ],
        linkshared = True,
        deps = parts + [Label("//vm/boot")],
        **common
    )
    copies = {
        jdk_home: "//third_party:jdk_home",
        folder + "linker.jar": "//runtimes:linker.jar",
        folder + "release": "//runtimes:release.txt",
    }
    for copy, original in copies.items():
        native.genrule(
            name = name + "_copy_of_" + copy.removeprefix(folder),
            srcs = [Label(original)],
            outs = [copy],
            cmd = "cat $< >$@",
            **common
        )
    native.cc_binary(
        name = command,
        data = copies.keys() + [library] + (_archives(name, library, jdk_home, common) if archive else []),
        linkopts = STANDALONE,
        deps = [Label("//runtimes:launcher")],
        **common
    )
    native.alias(name = name, actual = command, visibility = visibility, **common)
