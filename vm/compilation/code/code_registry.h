// All installed code.

#ifndef TENON_VM_COMPILATION_CODE_CODE_REGISTRY_H_
#define TENON_VM_COMPILATION_CODE_CODE_REGISTRY_H_

#include <atomic>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/units.h"
#include "jit/code/code_cache.h"
#include "vm/compilation/code/call_links.h"
#include "vm/compilation/code/code.h"
#include "vm/memory/root.h"

namespace tenon::vm::compiler {

struct Registry {
  // Puts new code into service, in place of any for the same entry.
  void Add(Code& code);
  // Takes the chosen code out of the lists, and frees it. It is retired, and
  // has no frames.
  void FreeIf(FunctionRef<bool(Code&)> is_chosen);
  // No new call enters it.
  void Retire(Code& code);
  // The same for code that nothing replaces, which it announces.
  void Lose(Code& code);

  std::unique_ptr<jit::CodeCache> cache;  // Null if the system refused it.
  std::vector<Code*> codes;               // Oldest first.
  // Those of all the data tables, in one place for the collector.
  std::vector<Ref*> constants;
  std::unordered_multimap<const Method*, Code*> unless_overridden;
  std::vector<Code*> unless_retargeted;
  std::unordered_set<Code*> ever_frozen;
  // What may yet be refined: methods and then loops, each oldest first.
  std::vector<Code*> unrefined;
  CallLinks call_links;
  Bytes retired_size;  // Since the last sweep.
};

// Its holder is running or is the collector, and reaches no safepoint.
extern Mutex registry_mutex;
// Made at the first installation, and never destroyed.
extern std::atomic<Registry*> registry;

// Makes it, if this is the first call.
Registry& TheRegistry() TENON_REQUIRES(registry_mutex);

// `Registry::Lose`, for one who does not hold the mutex.
void Lose(Code& code);

// `pc` is a return address in compiled code.
inline jit::CodeCache::Place PlaceOf(Address pc) {
  return registry.load()->cache->Find(pc);
}

// It grows only while the world is stopped.
extern uint32_t redefinition_count;

// The object constants in the code's data table.
void VisitConstantsOf(const Code& code, RootVisitor visit);
// Those, its call sites, and the anchors of its groups.
void VisitRootsOf(Code& code, RootVisitor visit);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_CODE_REGISTRY_H_
