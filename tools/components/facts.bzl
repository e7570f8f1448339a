"""Writes down what the build graph says about the components, for the checks in this folder."""

load("//tools:component.bzl", "merge_usage", "top_folder", "usage")

def _component_facts_impl(ctx):
    graph = merge_usage(ctx.attr.deps)
    components = {component.name: component for component in graph.components.to_list()}
    headers = [header for header in graph.headers.to_list() if top_folder(header.owner) in components]
    lines = (
        ["version %s %s" % (name, component.version) for name, component in components.items()] +
        ["requires %s %s" % (name, other) for name in components for other in components[name].requires] +
        ["uses %s %s" % edge for edge in graph.edges.to_list() if edge[0] in components and edge[1] in components] +
        ["header %s %s" % (top_folder(header.owner), header.short_path) for header in headers]
    )
    facts = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(facts, "\n".join(sorted(lines)) + "\n")
    return [DefaultInfo(files = depset([facts]), runfiles = ctx.runfiles([facts] + headers))]

component_facts = rule(
    _component_facts_impl,
    doc = """Lists the components in `deps`, which are not built. Each line is one of:

        version COMPONENT VERSION
        requires COMPONENT OTHER
        uses COMPONENT OTHER
        header COMPONENT PATH
    """,
    attrs = {"deps": attr.label_list(aspects = [usage])},
)
