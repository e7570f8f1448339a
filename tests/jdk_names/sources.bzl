"""Finds the project's own sources that a C++ target is made of, without building it."""

_SourcesInfo = provider(
    doc = "What a target and all that it depends on are compiled from.",
    fields = {"files": "A depset of source files and headers."},
)

def _sources_impl(_target, ctx):
    own = [file for name in ("hdrs", "srcs", "textual_hdrs") for file in getattr(ctx.rule.files, name, [])]

    # A runtime's command has its library as data.
    used = getattr(ctx.rule.attr, "deps", []) + getattr(ctx.rule.attr, "data", [])
    return [_SourcesInfo(files = depset(
        [file for file in own if file.is_source and not file.owner.workspace_name and file.extension in ("cc", "h")],
        transitive = [dep[_SourcesInfo].files for dep in used if _SourcesInfo in dep],
    ))]

_sources = aspect(_sources_impl, attr_aspects = ["data", "deps"])

def _source_list_impl(ctx):
    files = depset(transitive = [dep[_SourcesInfo].files for dep in ctx.attr.deps]).to_list()
    listing = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(listing, "".join(sorted([file.short_path + "\n" for file in files])))
    return [DefaultInfo(files = depset([listing]), runfiles = ctx.runfiles([listing] + files))]

source_list = rule(
    _source_list_impl,
    doc = "Lists the sources of `deps` in NAME.txt, a path on each line, and has them as runfiles.",
    attrs = {"deps": attr.label_list(aspects = [_sources])},
)
