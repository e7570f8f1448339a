"""A component's one declaration of its version, and of the versions that it requires."""

ComponentInfo = provider(
    doc = "Names a component and gives its semantic version.",
    fields = {
        "name": "The component's folder, such as `heap`.",
        "requires": "The names of the components that it requires.",
        "version": "MAJOR.MINOR.PATCH, as a string.",
    },
)

UsageInfo = provider(
    doc = "What a C++ target and all that it depends on are made of. Each field is a depset.",
    fields = {
        "components": "The ComponentInfo of each component.",
        "edges": "(user, used), for each top folder that depends directly on another.",
        "headers": "The headers of the targets that are not private.",
    },
)

def _parse(version):
    numbers = version.split(".")
    if len(numbers) != 3 or not all([n.isdigit() and (n == "0" or n[0] != "0") for n in numbers]):
        fail("version \"%s\" is not MAJOR.MINOR.PATCH, such as \"0.1.0\"" % version)
    return [int(number) for number in numbers]

def _first_incompatible(version):
    major, minor, _ = version
    return [major + 1, 0, 0] if major else [0, minor + 1, 0]

def _component_impl(ctx):
    name = ctx.label.package or ctx.label.workspace_name or ctx.workspace_name
    _parse(ctx.attr.version)
    for target, required in ctx.attr.requires.items():
        other = target[ComponentInfo]
        limit = _first_incompatible(_parse(required))
        if _parse(other.version) < _parse(required) or _parse(other.version) >= limit:
            fail("%s %s requires %s %s or later, before %s, but %s is %s. Adapt %s to it, and say so in `requires` of %s." % (
                name,
                ctx.attr.version,
                other.name,
                required,
                "%d.%d.%d" % tuple(limit),
                other.name,
                other.version,
                name,
                ctx.build_file_path,
            ))
    return [
        ComponentInfo(
            name = name,
            requires = tuple([target[ComponentInfo].name for target in ctx.attr.requires]),
            version = ctx.attr.version,
        ),
        # A rule that lists this target in `toolchains` can say $(VERSION).
        platform_common.TemplateVariableInfo({"VERSION": ctx.attr.version}),
    ]

component_version = rule(
    _component_impl,
    doc = "The target that `tenon_component` makes.",
    attrs = {
        "requires": attr.label_keyed_string_dict(providers = [ComponentInfo]),
        "version": attr.string(mandatory = True),
    },
    provides = [ComponentInfo],
)

def tenon_component(name, version, requires = {}):
    """Declares the calling package to be a component. It comes first, in place of `package()`.

    Every target of the package depends on this one, so none builds if a requirement is not met.

    Args:
      name: The target's name, by convention `version`.
      version: The component's semantic version, MAJOR.MINOR.PATCH.
      requires: For the `version` target of each component that this one uses, the oldest version
        that will do. So will later ones with the same MAJOR or, below 1.0.0, the same MINOR.
    """

    # buildifier: disable=native-package
    native.package(default_package_metadata = [name])
    component_version(
        name = name,
        applicable_licenses = [],
        requires = requires,
        version = version,
        visibility = ["//visibility:public"],
    )

def top_folder(label):
    """The first folder of a label's package, such as `vm` for `//vm/core`."""
    return label.package.partition("/")[0]

def merge_usage(targets, components = [], edges = [], headers = []):
    """The UsageInfo of all `targets`, with what is given added."""
    parts = [target[UsageInfo] for target in targets]
    return UsageInfo(
        components = depset(components, transitive = [part.components for part in parts]),
        edges = depset(edges, transitive = [part.edges for part in parts]),
        headers = depset(headers, transitive = [part.headers for part in parts]),
    )

def _usage_impl(target, ctx):
    attributes = ctx.rule.attr
    deps = getattr(attributes, "deps", [])
    headers = []
    if CcInfo in target and attributes.visibility not in ([], [Label("//visibility:private")]):
        context = target[CcInfo].compilation_context
        headers = context.direct_public_headers + context.direct_textual_headers
    user = top_folder(target.label)
    return [merge_usage(
        deps + [data for data in getattr(attributes, "data", []) if UsageInfo in data],
        components = [
            metadata[ComponentInfo]
            for metadata in attributes.applicable_licenses
            if ComponentInfo in metadata
        ],
        edges = [(user, top_folder(dep.label)) for dep in deps if top_folder(dep.label) != user],
        headers = headers,
    )]

usage = aspect(_usage_impl, attr_aspects = ["data", "deps"], provides = [UsageInfo])
