"""Declares the collectors and barrier sets that `tenon_runtime` can choose from.

The two kinds agree through named services. Each part says which it provides, and which it needs of
the other; a runtime is possible when all needs are met.
"""

_FIELDS = {
    "cc_class": "The qualified name of the class template.",
    "header": "The path by which its header is included.",
    "needs": "For each service that it needs of the other part, the reason.",
    "provides": "The services that it gives the other part.",
}

CollectorInfo = provider(doc = "A collector that a runtime can use.", fields = _FIELDS)
BarrierSetInfo = provider(doc = "A barrier set that a runtime can use.", fields = _FIELDS)

def _part_impl(ctx):
    header = ctx.file.header.owner
    info = CollectorInfo if ctx.attr.is_collector else BarrierSetInfo
    library = ctx.attr.deps[0]
    return [
        DefaultInfo(files = library.files),
        library[CcInfo],
        info(
            cc_class = ctx.attr.cc_class,
            header = "/".join([part for part in (header.package, header.name) if part]),
            needs = ctx.attr.needs,
            provides = ctx.attr.provides,
        ),
    ]

_part = rule(
    _part_impl,
    attrs = {
        "cc_class": attr.string(mandatory = True),
        "deps": attr.label_list(providers = [CcInfo]),
        "header": attr.label(mandatory = True, allow_single_file = [".h"]),
        "is_collector": attr.bool(),
        "needs": attr.string_dict(),
        "provides": attr.string_list(),
    },
)

def _declare(name, header, library, **part):
    visibility = library.pop("visibility", None)
    hdrs = [other for other in library.pop("hdrs", []) if other != header]
    native.cc_library(
        name = name + "_library",
        hdrs = [header] + hdrs,
        visibility = ["//visibility:private"],
        **library
    )
    _part(name = name, header = header, visibility = visibility, deps = [name + "_library"], **part)

def tenon_collector(name, header, cc_class, needs = {}, provides = [], **library):
    """A `cc_library` that is also a choice for the `collector` of a runtime.

    Args:
      name: The target's name.
      header: The header that defines `cc_class`.
      cc_class: The collector: a class template over a `heap::Client`.
      needs: The services that it needs of the barrier set, each with its purpose: "to find ...".
      provides: The services that it gives the barrier set.
      **library: The attributes of a `cc_library`.
    """
    _declare(name, header, library, cc_class = cc_class, is_collector = True, needs = needs, provides = provides)

def tenon_barrier_set(name, header, cc_class, needs = {}, provides = [], **library):
    """A `cc_library` that is also a choice for the `barriers` of a runtime.

    Among its sources or dependencies is the set's emitter, which defines `LinkedEmitter()`.

    Args:
      name: The target's name.
      header: The header that defines `cc_class`.
      cc_class: The barriers for C++: a class template over the type of slot.
      needs: The services that it needs of the collector, each with its purpose: "to find ...".
      provides: The services that it gives the collector.
      **library: The attributes of a `cc_library`.
    """
    _declare(name, header, library, cc_class = cc_class, is_collector = False, needs = needs, provides = provides)
