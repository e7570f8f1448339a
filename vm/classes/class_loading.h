// Class loaders, and creating classes (JVMS 5.3). Names are in internal form.
// What returns a pointer returns null if it throws.

#ifndef TENON_VM_CLASSES_CLASS_LOADING_H_
#define TENON_VM_CLASSES_CLASS_LOADING_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/mutex.h"
#include "vm/core/class_group.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/roots.h"

namespace tenon::modules {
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

// Null is the boot loader. Reaches no safepoint.
Loader* LoaderOf(Ref class_loader);

// Only what `loader` has been recorded as initiating, and arrays of that.
Class* FindLoadedClass(Loader* loader, std::string_view name);
// The same for one who would load it otherwise, and not for arrays. It may
// throw.
Class* FindLoadedOrArchivedClass(Thread& thread, Loader* loader,
                                 std::string_view name);

// Takes array descriptors too. Where the boot loader has no such class, returns
// null without throwing; what another loader throws passes through.
Class* TryLoadClass(Thread& thread, Loader* loader, std::string_view name);
// Throws NoClassDefFoundError if there is no such class.
Class* LoadClass(Thread& thread, Loader* loader, std::string_view name);
// From a field descriptor, or "V".
Class* LoadType(Thread& thread, Loader* loader, std::string_view descriptor);

Class* ArrayClassOf(Thread& thread, Class* component);
Class* PrimitiveClass(BasicType type);

struct ClassDefinition {
  Loader* loader = nullptr;
  std::string_view name;           // Empty to take it from the bytes.
  std::span<const uint8_t> bytes;  // Off the heap. Copied unless `permanent`.
  bool permanent = false;
  std::string_view source;  // For the log.
  Handle protection_domain = nullptr;
  // If another thread defines the class first, its class is the result.
  bool may_race = false;
  // Hidden classes only.
  bool hidden = false;
  bool may_unload_alone = false;
  bool honor_vm_annotations = false;
  Class* nest_host = nullptr;
  Handle class_data = nullptr;
};
// Nothing keeps a class that may unload alone: hold its mirror at once.
Class* DefineClass(Thread& thread, const ClassDefinition& definition);

// Gives their module to the mirrors that were made before java.base was
// defined. Call it once that module's entry holds its Module object.
void AdoptJavaBase();

// Class.getModifiers: the flags from InnerClasses, if it has any.
uint16_t ModifiersOf(Class* klass);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_CLASS_LOADING_H_
