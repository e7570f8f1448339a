"""Compiles Java with the pinned JDK."""

# The attributes of a rule whose actions run the pinned JDK.
JDK_ATTRS = {
    "_jdk_home": attr.label(default = "//third_party:jdk_home", allow_single_file = True),
    "_jdk_version": attr.label(default = "//third_party:jdk_version", allow_single_file = True),
}

def run_with_jdk(ctx, command, inputs, **kwargs):
    """Like `ctx.actions.run_shell`, with JAVA_HOME set to the pinned JDK."""
    ctx.actions.run_shell(
        command = "export JAVA_HOME=$(<%s) && %s" % (ctx.file._jdk_home.path, command),
        inputs = inputs + [ctx.file._jdk_home, ctx.file._jdk_version],
        use_default_shell_env = True,
        **kwargs
    )

def _java_classes_impl(ctx):
    classes = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args()
    arguments.add("-d", classes.path)
    arguments.add_all(ctx.files.options, format_each = "@%s")
    if ctx.attr.module_source_path:
        folder = ctx.build_file_path.removesuffix("BUILD")
        arguments.add("--module-source-path", folder + ctx.attr.module_source_path)
    arguments.add_all(ctx.files.srcs)
    run_with_jdk(
        ctx,
        command = '"$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC "$@"',
        inputs = ctx.files.srcs + ctx.files.options,
        outputs = [classes],
        arguments = [arguments],
        mnemonic = "Javac",
    )
    return [DefaultInfo(files = depset([classes]), runfiles = ctx.runfiles([classes]))]

java_classes = rule(
    _java_classes_impl,
    doc = "Compiles `srcs` with one run of javac into a folder that has the target's name.",
    attrs = JDK_ATTRS | {
        "module_source_path": attr.string(doc = "A folder of this package with a folder for each module."),
        "options": attr.label(allow_single_file = True, doc = "An @argfile for javac."),
        "srcs": attr.label_list(allow_files = [".java"]),
    },
)
