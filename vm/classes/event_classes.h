// The JDK's flight recorder writes the code of an event class once the event is
// enabled, as an agent would. That can add no member, so every such class gets
// the members as it is defined, whether or not anything is ever recorded.

#ifndef TENON_VM_CLASSES_EVENT_CLASSES_H_
#define TENON_VM_CLASSES_EVENT_CLASSES_H_

#include <string>
#include <string_view>

#include "classfile/class_file.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// The static field that has an event's settings.
inline constexpr std::string_view kEventConfiguration = "eventConfiguration";

// Whether it is jdk.internal.event.Event or a subclass. It may be null.
inline bool IsEventClass(const Class* klass) {
  const Class* root = klass != nullptr ? klass->display[1] : nullptr;
  return root != nullptr && root->Is(classfile::kAccAbstract) &&
         root->name->view() == "jdk/internal/event/Event" &&
         root->loader->is_boot();
}

// The class file with those members. Empty if it is to stay as it is: the class
// is abstract, or has such a member already, and so cannot be recorded.
std::string AmendedEventClass(const classfile::ClassFile& file);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_EVENT_CLASSES_H_
