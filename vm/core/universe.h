// The VM's global state, and its birth.

#ifndef TENON_VM_CORE_UNIVERSE_H_
#define TENON_VM_CORE_UNIVERSE_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/symbol.h"
#include "modules/module_graph.h"
#include "vm/core/metadata.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"

namespace tenon::classfile {
class BootClassPath;
}  // namespace tenon::classfile

namespace tenon::vm {

struct UnseenClasses;

// Where the boot loader looks. Opened at first use.
classfile::BootClassPath& boot_class_path();

// The root of all metadata. Like the rest of it, this is plain data.
struct Universe {
  explicit Universe(ChunkSource source) : symbols(source) {}

  SymbolTable symbols;
  StringTable strings;
  // A module's vm_handle is the Root* that holds its Module object.
  modules::ModuleGraph module_graph;
  Loader* boot_loader = nullptr;
  std::atomic<Loader*> loaders = nullptr;  // The permanent, newest first.
  // Past the highest index in class_table. No class has the index 0.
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

// Hold is for any text that a program supplies, as Intern is for ever.
inline HeldSymbol Hold(std::string_view text) {
  return universe->symbols.Hold(text);
}
inline const Symbol* Intern(std::string_view text) {
  return universe->symbols.Intern(text);
}

// The universe or a loader: metadata that is not itself in an arena.
template <typename T>
T* NewTopLevelMetadata() {
  const ChunkSource source = class_options().metadata_source;
  return source != nullptr ? new (source(Bytes(sizeof(T)))) T(source)
                           : new T(source);
}

// Makes the universe, the boot loader, the first classes and their mirrors,
// and attaches the calling thread. No Java code runs, and no class is
// initialised. The heap is ready. Returns null after setting `error`.
Thread* Genesis(std::string& error);
// The same, with a universe and a class table that an archive holds.
Thread* AdoptUniverse(Universe* archived, std::span<Class*> classes,
                      std::string& error);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_UNIVERSE_H_
