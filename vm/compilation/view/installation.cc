#include "vm/compilation/view/installation.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "heap/header.h"
#include "jit/code/compiled_method.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/handles.h"
#include "vm/memory/memory.h"

namespace tenon::vm::compiler {
namespace {

using jit::Assumption;
using jit::Datum;
using jit::ObjectHandle;

Ref ObjectOf(const RuntimeView& view, auto handle) {
  return view.ObjectOf(ObjectHandle{static_cast<uintptr_t>(handle)});
}

Method* MethodOf(const Assumption& assumption) {
  return Unwrap(jit::MethodHandle{assumption.subject});
}

bool StillHolds(const Assumption& assumption, const RuntimeView& view) {
  if (assumption.kind == Assumption::Kind::kNotOverridden) {
    return !MethodOf(assumption)->overridden;
  }
  if (assumption.kind != Assumption::Kind::kCallSiteTarget) return true;
  const Ref call_site = ObjectOf(view, assumption.subject);
  return memory::Load(&call_site.At<HeapSlot>(assumption.offset)) ==
         ObjectOf(view, assumption.value);
}

uint64_t Link(const Datum& datum, const RuntimeView& view,
              EntryAddresses address_of) {
  switch (datum.kind) {
    case Datum::Kind::kObject:
      return ObjectOf(view, datum.value).bits();
    case Datum::Kind::kClassIndex:
      return Unwrap(jit::ClassHandle{datum.value})->index;
    case Datum::Kind::kHeader:
      return heap::Header::OfClass(Unwrap(jit::ClassHandle{datum.value})->index)
                 .bits() >>
             32;
    case Datum::Kind::kEntry:
      return address_of(static_cast<jit::Entry>(datum.value)).value();
    default:
      return datum.value;
  }
}

std::vector<Root> CallSitesOf(const Code& code, const RuntimeView& view) {
  std::vector<Root> call_sites;
  for (const Assumption& assumption : code.method().assumptions) {
    if (assumption.kind == Assumption::Kind::kCallSiteTarget) {
      call_sites.emplace_back().Set(ObjectOf(view, assumption.subject));
    }
  }
  return call_sites;
}

}  // namespace

Installation Install(std::unique_ptr<Code> code, const RuntimeView& view,
                     EntryAddresses address_of) {
  MutexLock lock(registry_mutex);
  Registry& all = TheRegistry();
  // Whoever breaks an assumption takes the mutex afterwards.
  if (!std::ranges::all_of(code->method().assumptions,
                           [&](const Assumption& assumption) {
                             return StillHolds(assumption, view);
                           })) {
    return Installation::kOutdated;
  }
  if (all.cache == nullptr) return Installation::kNoCache;
  code->groups = view.HeldGroups();
  code->sources = view.sources();
  code->call_sites = CallSitesOf(*code, view);
  auto* installed = static_cast<Code*>(all.cache->Install(
      std::move(code),
      [&](const Datum& datum) { return Link(datum, view, address_of); }));
  if (installed == nullptr) return Installation::kNoRoom;
  all.Add(*installed);
  return Installation::kDone;
}

}  // namespace tenon::vm::compiler
