"""A component's one declaration of its version."""

ComponentInfo = provider(
    doc = "Names a component and gives its semantic version.",
    fields = {
        "name": "The component's folder, such as `heap`.",
        "version": "MAJOR.MINOR.PATCH, as a string.",
    },
)

def _is_semantic_version(text):
    numbers = text.split(".")
    return len(numbers) == 3 and all([n.isdigit() and (n == "0" or n[0] != "0") for n in numbers])

def _component_impl(ctx):
    if not _is_semantic_version(ctx.attr.version):
        fail("version \"%s\" is not MAJOR.MINOR.PATCH, such as \"0.1.0\"" % ctx.attr.version)
    return [
        ComponentInfo(name = ctx.label.package, version = ctx.attr.version),
        # A rule that lists this target in `toolchains` can say $(VERSION).
        platform_common.TemplateVariableInfo({"VERSION": ctx.attr.version}),
    ]

_component = rule(
    _component_impl,
    attrs = {"version": attr.string(mandatory = True)},
    provides = [ComponentInfo],
)

def tenon_component(name, version):
    """Declares the calling package to be a component.

    Args:
      name: The target's name, by convention `version`.
      version: The component's semantic version, MAJOR.MINOR.PATCH.
    """
    _component(name = name, version = version, visibility = ["//visibility:public"])
