// Finding and creating classes (JVMS 5.3). Names are in internal form.
// What returns a pointer returns null if it throws.

#ifndef TENON_VM_CLASSES_CLASS_LOADING_H_
#define TENON_VM_CLASSES_CLASS_LOADING_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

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
