#include "vm/compiler/code.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "heap/header.h"
#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/entries.h"
#include "vm/compiler/frames.h"
#include "vm/compiler/handles.h"
#include "vm/compiler/options.h"
#include "vm/compiler/policy.h"
#include "vm/compiler/runtime_view.h"
#include "vm/core/class_loading.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"

namespace tenon::vm::compiler {
namespace {

using jit::Assumption;
using jit::Datum;
using jit::ObjectHandle;

struct CallSiteDependency {
  Ref call_site;
  Code* code;
};

struct Registry {
  std::unique_ptr<jit::CodeCache> cache = jit::CodeCache::Create(
      std::clamp(options().code_cache_size, kPageSize, GiB(2))
          .AlignUp(kPageSize));
  std::vector<Ref*> roots;  // In data tables.
  std::unordered_multimap<const Method*, Code*> unless_overridden;
  std::vector<CallSiteDependency> unless_retargeted;
};

// Only running threads take it, and they reach no safepoint while they have it.
constinit Mutex mutex;
// Made at the first installation, and never destroyed.
constinit Registry* registry = nullptr;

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

void Register(Code& code, const RuntimeView& view) TENON_REQUIRES(mutex) {
  for (uint32_t word = 0; word < code.method().data.size(); ++word) {
    if (code.method().data[word].kind == Datum::Kind::kObject) {
      registry->roots.push_back(reinterpret_cast<Ref*>(&code.datum(word)));
    }
  }
  for (const Assumption& assumption : code.method().assumptions) {
    if (assumption.kind == Assumption::Kind::kNotOverridden) {
      registry->unless_overridden.emplace(MethodOf(assumption), &code);
    } else if (assumption.kind == Assumption::Kind::kCallSiteTarget) {
      registry->unless_retargeted.push_back(
          {ObjectOf(view, assumption.subject), &code});
    }
  }
}

void RetireLocked(Code& code) TENON_REQUIRES(mutex) {
  if (code.is_retired.exchange(true) || code.loop_entry) return;
  code.source->method->entry_offset = 0;
}

// `find` lists the code that has become wrong. It stays listed until its frames
// are dealt with, so that a second thread with the same news waits for that
// too.
void Invalidate(Thread& thread, FunctionRef<void(std::vector<Code*>&)> find) {
  std::vector<Code*> wrong;
  {
    MutexLock lock(mutex);
    if (registry != nullptr) find(wrong);
    std::erase_if(wrong, [](const Code* code) { return code->is_invalid; });
  }
  if (wrong.empty()) return;
  const StoppedWorld stopped(thread);
  MutexLock lock(mutex);
  for (Code* code : wrong) {
    if (!code->is_retired) OnCodeLost(*code);
    RetireLocked(*code);
    code->is_invalid = true;
  }
  std::erase_if(
      registry->unless_retargeted,
      [](const CallSiteDependency& entry) { return entry.code->is_invalid; });
  ForEachThread([](Thread& other) {
    DeoptimizeOnReturn(other, [](const Code& code) { return code.is_invalid; });
  });
}

}  // namespace

History& History::Of(MethodCode& code) {
  void* history = code.compiler_data;
  if (history == nullptr) {
    void* fresh = code.method->holder->loader->arena.New<History>();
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
  MutexLock lock(mutex);
  if (registry == nullptr) registry = new Registry;
  // Whoever breaks an assumption takes the mutex afterwards.
  if (!std::ranges::all_of(code->method().assumptions,
                           [&](const Assumption& assumption) {
                             return StillHolds(assumption, view);
                           })) {
    return Installation::kOutdated;
  }
  if (registry->cache == nullptr) return Installation::kNoRoom;
  auto* installed = static_cast<Code*>(registry->cache->Install(
      std::move(code), [&](const Datum& datum) { return Link(datum, view); }));
  if (installed == nullptr) return Installation::kNoRoom;
  Register(*installed, view);

  MethodCode& source = *installed->source;
  if (Code* previous = CurrentCodeOf(source, installed->loop_entry)) {
    previous->is_retired = true;
  }
  History& history = History::Of(source);
  installed->older = history.newest;
  history.newest = installed;
  if (!installed->loop_entry) {
    source.method->entry_offset = static_cast<int64_t>(
        (installed->entry() - Address(tenon_interpreter_entry)).count());
  }
  return Installation::kDone;
}

void Retire(Code& code) {
  MutexLock lock(mutex);
  RetireLocked(code);
}

jit::CodeCache::Place PlaceOf(Address pc) { return registry->cache->Find(pc); }

Address WritableDatum(Address datum) {
  return registry->cache->Writable(datum);
}

void VisitCodeRoots(RootVisitor visit) {
  if (registry == nullptr) return;
  for (Ref* root : registry->roots) visit(root);
  for (CallSiteDependency& entry : registry->unless_retargeted) {
    visit(&entry.call_site);
  }
}

void OnClassDefined(Thread& thread, Class* klass) {
  Class* super = klass->super;
  if (super == nullptr || klass->is_interface()) return;
  Invalidate(thread, [&](std::vector<Code*>& wrong) {
    for (uint32_t i = 0; i < super->vtable_length; ++i) {
      const Method* inherited = super->vtable()[i];
      if (klass->vtable()[i] == inherited) continue;
      for (auto [it, end] = registry->unless_overridden.equal_range(inherited);
           it != end; ++it) {
        wrong.push_back(it->second);
      }
    }
  });
}

void OnCallSiteChanged(Thread& thread, Ref call_site) {
  Invalidate(thread, [&](std::vector<Code*>& wrong) {
    for (const CallSiteDependency& entry : registry->unless_retargeted) {
      if (entry.call_site == call_site) wrong.push_back(entry.code);
    }
  });
}

}  // namespace tenon::vm::compiler
