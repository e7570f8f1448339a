// The one true cycle among the layers: throwing loads a class, and loading
// throws. This is all that objects needs of vm/classes, which supplies it
// before the first class exists.

#ifndef TENON_VM_OBJECTS_CLASS_SERVICES_H_
#define TENON_VM_OBJECTS_CLASS_SERVICES_H_

#include <string_view>

#include "vm/core/metadata.h"

namespace tenon::vm {

// Each is the function of that name there.
struct ClassServices {
  Class* (*try_load_class)(Thread& thread, Loader* loader,
                           std::string_view name);
  bool (*initialize_class)(Thread& thread, Class* klass);
  Class* (*array_class_of)(Thread& thread, Class* component);
  Method* (*select_method)(Class* receiver, Method* resolved);
};
constinit inline ClassServices class_services = {};

// Returns false if it throws.
[[nodiscard]] inline bool EnsureInitialized(Thread& thread, Class* klass) {
  return (klass->visibility.load(std::memory_order_acquire) ==
              Visibility::kSeen &&
          klass->is_initialized()) ||
         class_services.initialize_class(thread, klass);
}

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_CLASS_SERVICES_H_
