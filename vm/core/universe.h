// The VM's global state. It is one object, because it is the root of what an
// archive maps. Only a field's owner and vm/archive look into it; all others
// ask the owner, as in symbols.h, loader.h and class_table.h.

#ifndef TENON_VM_CORE_UNIVERSE_H_
#define TENON_VM_CORE_UNIVERSE_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "base/symbol.h"
#include "modules/module_graph.h"
#include "vm/core/metadata.h"
#include "vm/core/string_table.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {

struct UnseenClasses;

// The root of all metadata. Like the rest of it, this is plain data.
struct Universe {
  explicit Universe(ChunkSource source) : symbols(source) {}

  SymbolTable symbols;
  StringTable strings;
  modules::ModuleGraph module_graph;
  Loader* boot_loader = nullptr;
  std::atomic<Loader*> loaders = nullptr;  // The permanent, newest first.
  std::atomic<uint32_t> class_count = 1;
  // By BasicType.
  std::array<Class*, 14> primitive_classes = {};
  std::array<Class*, 14> primitive_array_classes = {};
  ArenaMap<Symbol, Method> polymorphic_methods;
  Root* spare_out_of_memory_error = nullptr;
  Root* pending_references = nullptr;
  UnseenClasses* unseen = nullptr;  // Null without an archive.
};
extern Universe* universe;

// The universe or a loader: metadata that is not itself in an arena.
template <typename T>
T* NewTopLevelMetadata() {
  const ChunkSource source = class_options().metadata_source;
  return source != nullptr ? new (source(Bytes(sizeof(T)))) T(source)
                           : new T(source);
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_UNIVERSE_H_
