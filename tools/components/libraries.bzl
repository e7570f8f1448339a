"""Writes down the libraries of some top folders, for the check of their order."""

load("//tools:component.bzl", "top_folder")

_LibrariesInfo = provider(
    doc = "The libraries that a target is made of.",
    fields = {"libraries": "A depset of structs, each with `label`, `deps` and `objects`."},
)

def _name(label):
    return "//%s:%s" % (label.package, label.name)

def _own_objects(target):
    return tuple([
        file
        for linker_input in target[CcInfo].linking_context.linker_inputs.to_list()
        if linker_input.owner == target.label
        for library in linker_input.libraries
        for file in library.pic_objects
    ])

def _collect_impl(target, ctx):
    deps = getattr(ctx.rule.attr, "deps", [])
    used = deps + [data for data in getattr(ctx.rule.attr, "data", []) if _LibrariesInfo in data]
    own = []
    if ctx.rule.kind == "cc_library":
        own = [struct(label = target.label, deps = tuple([dep.label for dep in deps]), objects = _own_objects(target))]
    return [_LibrariesInfo(libraries = depset(own, transitive = [each[_LibrariesInfo].libraries for each in used]))]

_collect = aspect(_collect_impl, attr_aspects = ["data", "deps"], provides = [_LibrariesInfo])

def _library_facts_impl(ctx):
    libraries = [
        library
        for library in depset(transitive = [dep[_LibrariesInfo].libraries for dep in ctx.attr.deps]).to_list()
        if top_folder(library.label) in ctx.attr.folders and not library.label.workspace_name
    ]
    lines = []
    for library in libraries:
        name = _name(library.label)
        lines.append("library " + name)
        lines += ["uses %s %s" % (name, _name(dep)) for dep in library.deps if top_folder(dep) == top_folder(library.label)]
        lines += ["object %s %s" % (name, file.short_path) for file in library.objects]
    facts = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(facts, "\n".join(sorted(lines)) + "\n")
    objects = [file for library in libraries for file in library.objects]
    return [DefaultInfo(files = depset([facts]), runfiles = ctx.runfiles([facts] + objects))]

library_facts = rule(
    _library_facts_impl,
    doc = """Lists the libraries of `folders` that `deps` are made of. Each line is one of:

        library LABEL
        uses LABEL OTHER    both are in the same top folder
        object LABEL PATH
    """,
    attrs = {
        "deps": attr.label_list(aspects = [_collect]),
        "folders": attr.string_list(),
    },
)
