// Class loaders and their modules, as data. vm/classes loads with them.

#ifndef TENON_VM_CORE_LOADER_H_
#define TENON_VM_CORE_LOADER_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/arena_map.h"
#include "base/mutex.h"
#include "base/symbol.h"
#include "vm/core/class_group.h"
#include "vm/core/metadata.h"

namespace tenon::modules {
class ModuleGraph;
class ModuleTable;
}  // namespace tenon::modules

namespace tenon::vm {

struct Agreement;

// The VM's side of a class loader. Its anchor is the ClassLoader.
struct Loader : ClassGroup {
  using ClassGroup::ClassGroup;

  bool is_boot() const { return anchor == nullptr; }
  // The ClassLoader, or null for the boot loader.
  Ref java_object() const { return is_boot() ? nullptr : anchor.load()->Get(); }
  // A class that it has defined or initiated, and that is not unseen; or null.
  // It takes no array's name.
  Class* Find(std::string_view name) const;
  // For messages: "'app'", "com.example.Plugins @1b6d3586".
  std::string Describe() const;

  modules::ModuleTable* modules = nullptr;
  bool is_privileged = false;  // The boot and platform loaders.
  // Held to add to what follows, or to a table of one of its classes. A holder
  // reaches no safepoint.
  Mutex mutex;
  ArenaMap<Symbol, Class> classes;         // What it has defined or initiated.
  ArenaMap<Symbol, Agreement> agreements;  // See loader_constraints.cc.
  Agreement* spare_agreements = nullptr;
  // Its members, arrays and hidden classes too.
  std::atomic<Class*> defined = nullptr;
  std::atomic<uint32_t> hidden_class_count = 0;
  Loader* next = nullptr;  // Of the permanent ones.
};

Loader* BootLoader();
// The newest of those that are never unloaded. `next` leads to the others.
Loader* PermanentLoaders();
// One thread at a time may call it.
void AddPermanentLoader(Loader& loader);

// A module's vm_handle is the Root* that holds its Module object.
modules::ModuleGraph& TheModuleGraph();

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_LOADER_H_
