"""Assembles components into a Java runtime."""

# A runtime needs nothing but glibc, and the shared C++ library would cost each start 0.8 ms.
_STANDALONE = [
    "-static-libgcc",
    "-static-libstdc++",
]

_ARCHIVES = [
    "base.profile",
    "base.tsa",
    "classes.tsa",
]

def tenon_runtime(name, collector, barriers, jit, visibility = None):
    """Links the VM with a choice of components into a library and a command.

    The VM is compiled once for all runtimes. Only the interpreter is made for each, because the
    barriers are part of its machine code. The outputs are laid out as they are installed:

        NAME/bin/NAME                  takes the command line of `java`
        NAME/lib/tenon/NAME/libjvm.so  also loads in the JDK's launchers, with -XXaltjvm=
        NAME/lib/tenon/NAME/jdk-home   names the JDK to use when JAVA_HOME is not a JDK 25
        NAME/lib/tenon/NAME/base.tsa   the base archive; classes.tsa is the same before boot
        NAME/lib/tenon/NAME/base.profile  what they hold, to make one for another JDK

    Args:
      name: The name of the command, and of the target that builds and runs it.
      collector: The VM's binding to a collector, such as `//vm/memory:generational`.
      barriers: The emitter of the barrier set that this collector needs.
      jit: `//vm/compiler:jit`, or `//vm/compiler:none` to interpret everything.
      visibility: That of the target `name`.
    """
    generator = name + "_interpreter_generator"
    interpreter = name + "_interpreter.S"
    library = "%s/lib/tenon/%s/libjvm.so" % (name, name)
    jdk_home = "%s/lib/tenon/%s/jdk-home" % (name, name)
    command = "%s/bin/%s" % (name, name)
    archives = ["%s/lib/tenon/%s/%s" % (name, name, file) for file in _ARCHIVES]
    exports = Label("//runtimes:libjvm.lds")

    native.cc_binary(
        name = generator,
        linkopts = _STANDALONE,
        deps = [Label("//vm/interpreter:generator"), barriers],
    )

    # The generator is in `srcs`: in `tools`, it and all that it uses would be compiled again.
    native.genrule(
        name = name + "_interpreter",
        srcs = [generator],
        outs = [interpreter],
        cmd = "$(execpath %s) $@" % generator,
    )
    native.cc_binary(
        name = library,
        srcs = [interpreter],
        additional_linker_inputs = [exports],
        linkopts = _STANDALONE + [
            "-Wl,--version-script=$(execpath %s)" % exports,
            "-Wl,-soname,libjvm.so",
            "-lc",  # Before libm, which then need not be loaded for frexp.
            "-Wl,-Bsymbolic,-z,defs,-z,noexecstack,-z,nodelete",
        ],
        linkshared = True,
        deps = [Label("//vm"), collector, barriers, jit],
    )
    native.genrule(
        name = name + "_jdk_home",
        srcs = [Label("//third_party:jdk_home")],
        outs = [jdk_home],
        cmd = "cat $< >$@",
    )
    make_archives = Label("//runtimes:make-archives")
    training = Label("//runtimes:training.jar")
    native.genrule(
        name = name + "_archives",
        srcs = [jdk_home, library, make_archives, training],
        outs = archives,
        cmd = '$(execpath %s) "$$(cat $(execpath %s))" $(execpath %s) "$$(dirname $(execpath %s))"' %
              (make_archives, jdk_home, training, library),
    )
    native.cc_binary(
        name = command,
        data = [jdk_home, library] + archives,
        linkopts = _STANDALONE,
        deps = [Label("//runtimes:launcher")],
    )
    native.alias(name = name, actual = command, visibility = visibility)
