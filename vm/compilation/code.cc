#include "vm/compilation/code.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "heap/header.h"
#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "vm/compilation/code_registry.h"
#include "vm/compilation/entries.h"
#include "vm/compilation/frames.h"
#include "vm/compilation/handles.h"
#include "vm/compilation/options.h"
#include "vm/compilation/policy.h"
#include "vm/compilation/queue.h"
#include "vm/compilation/reuse/reuse.h"
#include "vm/compilation/runtime_view.h"
#include "vm/compiler/compiler.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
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

uint64_t Link(const Datum& datum, const RuntimeView& view) {
  switch (datum.kind) {
    case Datum::Kind::kObject:
      return ObjectOf(view, datum.value).bits();
    case Datum::Kind::kClassIndex:
      return Unwrap(jit::ClassHandle{datum.value})->index;
    case Datum::Kind::kHeader:
      return heap::Header::OfClass(Unwrap(jit::ClassHandle{datum.value})->index)
          .bits();
    case Datum::Kind::kEntry:
      return AddressOf(static_cast<jit::Entry>(datum.value)).value();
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

Registry& TheRegistry() TENON_REQUIRES(registry_mutex) {
  if (registry == nullptr) {
    // The cache takes two and a half times its size in addresses.
    const Bytes most =
        std::min(AddressSpaceLimit().value_or(GiB(64)) / 32, GiB(2));
    registry =
        new Registry{.cache = jit::CodeCache::Create(
                         std::clamp(options().code_cache_size, kPageSize, most)
                             .AlignUp(kPageSize))};
    if (const auto& cache = registry.load()->cache) cache->CopyForForks();
  }
  return *registry;
}

using CodeVisitor = FunctionRef<void(Code&)>;

// `for_each_wrong` visits the code that has become wrong. It is not marked so
// until its frames are dealt with, so that a second thread with the same news
// waits for that too.
void Invalidate(Thread& thread,
                FunctionRef<void(Registry&, CodeVisitor)> for_each_wrong) {
  bool is_needed = false;
  {
    MutexLock lock(registry_mutex);
    if (registry == nullptr) return;
    for_each_wrong(*registry,
                   [&](const Code& code) { is_needed |= !code.is_invalid; });
  }
  if (!is_needed) return;
  const StoppedWorld stopped(thread, "InvalidateCode");
  MutexLock lock(registry_mutex);
  for_each_wrong(*registry, [](Code& code) {
    if (!code.is_retired) OnCodeLost(code);
    registry.load()->Retire(code);
    code.is_invalid = true;
  });
  ForEachThread([](Thread& other) {
    DeoptimizeOnReturn(other, [](const Code& code) { return code.is_invalid; });
  });
}

}  // namespace

History& History::Of(MethodCode& code) {
  void* history = code.compiler_data;
  if (history == nullptr) {
    void* fresh = ArenaOf(*code.method).New<History>();
    if (code.compiler_data.compare_exchange_strong(history, fresh)) {
      history = fresh;
    }
  }
  return *static_cast<History*>(history);
}

Code* CurrentCodeOf(const MethodCode& code,
                    std::optional<jit::LoopEntry> loop_entry) {
  const auto* history = static_cast<const History*>(code.compiler_data.load());
  Code* found = history != nullptr ? history->newest.load() : nullptr;
  while (found != nullptr && found->loop_entry != loop_entry) {
    found = found->older;
  }
  return found != nullptr && !found->is_retired ? found : nullptr;
}

bool WasRefused(const MethodCode& code) {
  const auto* history = static_cast<const History*>(code.compiler_data.load());
  return history != nullptr && history->is_refused;
}

Installation Install(std::unique_ptr<Code> code, const RuntimeView& view) {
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
      std::move(code), [&](const Datum& datum) { return Link(datum, view); }));
  if (installed == nullptr) return Installation::kNoRoom;
  all.Add(*installed);

  MethodCode& source = *installed->source;
  Code* previous = CurrentCodeOf(source, installed->loop_entry);
  History& history = History::Of(source);
  installed->older = history.newest.load();
  history.newest = installed;
  if (!installed->loop_entry) {
    source.method->entry_offset = static_cast<int64_t>(
        (installed->entry() - Address(tenon_interpreter_entry)).count());
  }
  if (previous != nullptr) all.Retire(*previous);
  return Installation::kDone;
}

void Retire(Code& code) {
  MutexLock lock(registry_mutex);
  registry.load()->Retire(code);
}

jit::CodeCache::Place PlaceOf(Address pc) {
  return registry.load()->cache->Find(pc);
}

Address WritableDatum(Address datum) {
  return registry.load()->cache->Writable(datum);
}

void OnClassDefined(Thread& thread, Class* klass) {
  NoteClassForReuse(*klass);
  Class* super = klass->super;
  if (super == nullptr || klass->is_interface()) return;
  Invalidate(thread, [&](Registry& all, CodeVisitor visit) {
    for (uint32_t i = 0; i < super->vtable_length; ++i) {
      const Method* inherited = super->vtable()[i];
      if (klass->vtable()[i] == inherited) continue;
      for (auto [it, end] = all.unless_overridden.equal_range(inherited);
           it != end; ++it) {
        visit(*it->second);
      }
    }
  });
}

void OnCallSiteChanged(Thread& thread, Ref call_site) {
  const Local changed(thread, call_site);
  Invalidate(thread, [&](Registry& all, CodeVisitor visit) {
    for (Code* code : all.unless_retargeted) {
      if (std::ranges::count(code->call_sites, *changed, &Root::Get) != 0) {
        visit(*code);
      }
    }
  });
}

// Invalid code still has frames, some perhaps in continuations, and its records
// must follow their MethodCodes to the methods that now have them.
void RedefineClasses(Thread& thread, std::span<Class* const> classes,
                     FunctionRef<void()> redefine) {
  const CompilerPause pause(thread);
  const StoppedWorld stopped(thread, "RedefineClasses");
  const std::unordered_set<const Class*> redefined(classes.begin(),
                                                   classes.end());
  const auto for_each_wrong = [&](Registry& all, CodeVisitor visit) {
    for (Code* code : all.codes) {
      if (std::ranges::any_of(code->sources, [&](const Class* source) {
            return redefined.contains(source);
          })) {
        visit(*code);
      }
    }
  };
  Invalidate(thread, for_each_wrong);

  MutexLock lock(registry_mutex);
  std::vector<std::pair<jit::MethodHandle*, const MethodCode*>> records;
  if (Registry* all = registry) {
    for_each_wrong(*all, [&](Code& code) {
      for (jit::MethodHandle& method : code.recorded_methods()) {
        records.emplace_back(&method, Unwrap(method)->code);
      }
    });
  }
  redefine();
  ++redefinition_count;
  for (const auto& [method, code] : records) *method = Wrap(code->method);
}

}  // namespace tenon::vm::compiler
