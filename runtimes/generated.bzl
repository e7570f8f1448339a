"""The two C++ files that are written for each runtime."""

load("//tools:component.bzl", "merge_usage", "usage")
load("//tools:parts.bzl", "BarrierSetInfo", "CollectorInfo")

def _display(target):
    label = str(target.label)
    return ("@" if target.label.workspace_name else "") + label.lstrip("@")

def _info_of(ctx, attribute, info, macro):
    target = getattr(ctx.attr, attribute)
    if info not in target:
        fail("The runtime %s cannot be assembled: `%s` is %s, which was not declared with %s." %
             (ctx.attr.runtime, attribute, _display(target), macro))
    return target[info]

def _unmet_needs(needer, needs, other, provides):
    return [
        "\n  %s needs \"%s\" %s, and %s does not provide that." % (needer, service, purpose, other)
        for service, purpose in needs.items()
        if service not in provides
    ]

_MEMORY = """// The memory of the runtime `{runtime}`, written by tenon_runtime.

#include "{barriers_header}"
#include "{collector_header}"
#include "vm/collection/java_client.h"

namespace tenon::vm::memory {{
using Collector = ::{collector}<JavaClient>;
using Barriers = ::{barriers}<JavaClient::Slot>;
}}  // namespace tenon::vm::memory

#include "vm/collection/bindings.h"
"""

def _memory_source_impl(ctx):
    collector = _info_of(ctx, "collector", CollectorInfo, "tenon_collector")
    barriers = _info_of(ctx, "barriers", BarrierSetInfo, "tenon_barrier_set")
    the_collector = "The collector " + _display(ctx.attr.collector)
    the_barriers = "The barrier set " + _display(ctx.attr.barriers)
    problems = (
        _unmet_needs(the_collector, collector.needs, _display(ctx.attr.barriers), barriers.provides) +
        _unmet_needs(the_barriers, barriers.needs, _display(ctx.attr.collector), collector.provides)
    )
    if problems:
        fail("The runtime %s cannot be assembled:%s" % (ctx.attr.runtime, "".join(problems)))
    ctx.actions.write(ctx.outputs.out, _MEMORY.format(
        barriers = barriers.cc_class,
        barriers_header = barriers.header,
        collector = collector.cc_class,
        collector_header = collector.header,
        runtime = ctx.attr.runtime,
    ))

_CHOICE_ATTRS = {
    "barriers": attr.label(),
    "collector": attr.label(),
    "out": attr.output(),
    "runtime": attr.string(),
}

memory_source = rule(
    _memory_source_impl,
    doc = "Checks that a collector and a barrier set fit each other, and binds the VM to them.",
    attrs = _CHOICE_ATTRS,
)

_LISTING = """// What the runtime `{runtime}` is made of, written by tenon_runtime.

#include "vm/boot/assembly.h"

const char tenon::vm::kAssembly[] = {text};
"""

def _listing_source_impl(ctx):
    rows = [
        ("runtime", ctx.attr.runtime),
        ("collector", _display(ctx.attr.collector)),
        ("barriers", _display(ctx.attr.barriers)),
        ("jit", "yes" if ctx.attr.jit else "no"),
        ("archive", "yes" if ctx.attr.archive else "no"),
    ]
    components = sorted([(c.name, c.version) for c in merge_usage(ctx.attr.deps).components.to_list()])
    width = max([len(name) for name, _ in rows + components]) + 2
    text = "Assembly\n%sComponents\n%s" % tuple([
        "".join(["  %s%s%s\n" % (name, " " * (width - len(name)), value) for name, value in table])
        for table in (rows, components)
    ])
    ctx.actions.write(ctx.outputs.out, _LISTING.format(runtime = ctx.attr.runtime, text = json.encode(text)))

listing_source = rule(
    _listing_source_impl,
    doc = "Lists the choices, and the components that `deps` bring, for -XX:+PrintComponents.",
    attrs = _CHOICE_ATTRS | {
        "archive": attr.bool(),
        "deps": attr.label_list(aspects = [usage]),
        "jit": attr.bool(),
    },
)
