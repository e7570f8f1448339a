#include "vm/compilation/code/code_registry.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/os_thread.h"
#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "vm/compilation/code/events.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/debugging.h"
#include "vm/compiler/statistics.h"
#include "vm/core/class_group.h"
#include "vm/core/stubs.h"
#include "vm/memory/ref.h"
#include "vm/memory/young_roots.h"

namespace tenon::vm::compiler {

constinit Mutex registry_mutex;
constinit std::atomic<Registry*> registry = nullptr;
constinit uint32_t redefinition_count = 0;

void VisitConstantsOf(const Code& code, RootVisitor visit) {
  for (uint32_t word = 0; word < code.method().data.size(); ++word) {
    if (code.method().data[word].kind == jit::Datum::Kind::kObject) {
      visit(reinterpret_cast<Ref*>(&code.datum(word)));
    }
  }
}

void VisitRootsOf(Code& code, RootVisitor visit) {
  VisitConstantsOf(code, visit);
  for (Root& call_site : code.call_sites) call_site.Visit(visit);
  for (const ClassGroup* group : code.groups) {
    group->anchor.load()->Visit(visit);
  }
}

Registry& TheRegistry() {
  if (registry == nullptr) {
    // The cache takes two and a half times its size in addresses.
    const Bytes most =
        std::min(AddressSpaceLimit().value_or(GiB(64)) / 32, GiB(2));
    std::unique_ptr<jit::CodeCache> cache;
    if (mprotect(heap_base.As(), jit::abi::kNullSize, PROT_READ) == 0) {
      cache = jit::CodeCache::Create(
          std::clamp(options().code_cache_size, kPageSize, most)
              .AlignUp(kPageSize));
    }
    if (cache != nullptr) cache->CopyForForks();
    registry = new Registry{.cache = std::move(cache)};
  }
  return *registry;
}

void Registry::Add(Code& code) {
  statistics.code_bytes = cache->used().count();
  codes.push_back(&code);
  code_range_added.Post({code.source->method, code.entry(), code.size()});
  VisitConstantsOf(code, [&](Ref* slot) {
    constants.push_back(slot);
    young_roots.Note(slot);
  });
  for (Root& call_site : code.call_sites) young_roots.Note(call_site.place());
  for (const jit::Assumption& assumption : code.method().assumptions) {
    if (assumption.kind == jit::Assumption::Kind::kNotOverridden) {
      unless_overridden.emplace(Unwrap(jit::MethodHandle{assumption.subject}),
                                &code);
    }
  }
  if (!code.call_sites.empty()) unless_retargeted.push_back(&code);
  if (code.AwaitsRefinement()) {
    unrefined.insert(std::ranges::partition_point(unrefined,
                                                  [&](const Code* other) {
                                                    return code.loop_entry ||
                                                           !other->loop_entry;
                                                  }),
                     &code);
  }

  call_links.AddCallsIn(code);
  MethodCode& source = *code.source;
  Code* previous = CurrentCodeOf(source, code.loop_entry);
  History& history = History::Of(source);
  code.older = history.newest.load();
  history.newest = &code;
  if (!code.loop_entry) {
    source.method->entry_offset = static_cast<int64_t>(
        (code.entry() - Address(tenon_interpreter_entry)).count());
    call_links.Point(source.method, &code);
  }
  if (previous != nullptr) Retire(*previous);
}

void Registry::FreeIf(FunctionRef<bool(Code&)> is_chosen) {
  const auto chosen = [&](Code* code) { return is_chosen(*code); };
  if (std::ranges::none_of(codes, chosen)) return;
  young_roots.Forget();
  std::erase_if(unless_overridden,
                [&](const auto& entry) { return chosen(entry.second); });
  std::erase_if(unless_retargeted, chosen);
  std::erase_if(ever_frozen, chosen);
  std::erase_if(unrefined, chosen);
  call_links.RemoveCallsIn(chosen);
  constants.clear();
  for (Code* code : std::exchange(codes, {})) {
    if (chosen(code)) {
      code_range_freed.Post(
          {code->source->method, code->entry(), code->size()});
      cache->Remove(code);
      statistics.code_bytes = cache->used().count();
    } else {
      codes.push_back(code);
      VisitConstantsOf(*code, [&](Ref* slot) { constants.push_back(slot); });
    }
  }
}

void Registry::Retire(Code& code) {
  if (code.is_retired.exchange(true)) return;
  retired_size += code.size();
  // A reader who is at this code can still go on from it.
  std::atomic<Code*>* link = &History::Of(*code.source).newest;
  while (*link != &code) link = &link->load()->older;
  *link = code.older.load();
  if (!code.loop_entry && CurrentCodeOf(*code.source) == nullptr) {
    code.source->method->entry_offset = 0;
    call_links.Point(code.source->method, nullptr);
  }
}

void Registry::Lose(Code& code) {
  if (code.is_retired) return;
  code_events.lost.Post(code);
  Retire(code);
}

void Lose(Code& code) {
  const MutexLock lock(registry_mutex);
  registry.load()->Lose(code);
}

size_t VisitConstants(RootVisitor visit, size_t first) {
  Registry* all = registry;
  if (all == nullptr) return 0;
  MutexLock lock(registry_mutex);
  for (Ref* constant : std::span(all->constants).subspan(first)) {
    visit(constant);
  }
  return all->constants.size();
}

void VisitCallSites(RootVisitor visit) {
  Registry* all = registry;
  if (all == nullptr) return;
  MutexLock lock(registry_mutex);
  for (Code* code : all->unless_retargeted) {
    for (Root& call_site : code->call_sites) call_site.Visit(visit);
  }
}

// Nobody has the mutex in a pause.
void VisitRootsOfCode(RootVisitor visit, Share share) {
  Registry* all = registry;
  if (all == nullptr) return;
  for (Ref* constant : share.Of(std::span(all->constants))) visit(constant);
  for (Code* code : share.Of(std::span(all->unless_retargeted))) {
    for (Root& call_site : code->call_sites) call_site.Visit(visit);
  }
}

}  // namespace tenon::vm::compiler
