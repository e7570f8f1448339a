// The java.lang.Class objects. No constructor runs for them.

#include <atomic>

#include "modules/module_entry.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/layout.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

constexpr const char* kClass = "java/lang/Class";
constinit KnownField<Ref> loader_field(kClass, "classLoader");
constinit KnownField<Ref> component_field(kClass, "componentType");
constinit KnownField<Ref> class_data_field(kClass, "classData");
constinit KnownField<uint16_t> modifiers_field(kClass, "modifiers");
constinit KnownField<bool> primitive_field(kClass, "primitive");

// Null in java.base until Java has defined it.
Ref ModuleObjectOf(const Class* klass) {
  const auto* root = reinterpret_cast<Root*>(klass->module()->vm_handle());
  return root != nullptr ? root->Get() : nullptr;
}

}  // namespace

uint16_t ModifiersOf(Class* klass) {
  if (klass->is_primitive()) return klass->flags;
  if (klass->is_array()) {
    constexpr uint16_t kVisibility = classfile::kAccPublic |
                                     classfile::kAccProtected |
                                     classfile::kAccPrivate;
    return (ModifiersOf(klass->component) & kVisibility) |
           classfile::kAccFinal | classfile::kAccAbstract;
  }
  uint16_t flags = klass->flags;
  for (const classfile::InnerClass inner : klass->file->inner_classes) {
    if (!klass->is_hidden && inner.inner_class_index != 0 &&
        klass->pool().ClassNameAt(inner.inner_class_index) ==
            klass->file->name) {
      flags = inner.access_flags;
      break;
    }
  }
  return flags & ~(classfile::kAccSuper | classfile::kAccModule);
}

Ref NewMirror(Thread& thread, Class* klass, Handle protection_domain,
              Handle class_data) {
  const Class* class_class = known::klass.IfLoaded();
  if (class_class == nullptr) return nullptr;
  const MirrorLayout layout = LayOutStatics(klass, class_class->shape.size);
  const Ref mirror = Allocate(thread, class_class, Bytes(layout.size));
  if (!mirror) return nullptr;
  mirror.At<Class*>(pinned::kMirrorClass) = klass;
  mirror.At<uint32_t>(pinned::kMirrorSize) = layout.size;
  mirror.At<uint32_t>(pinned::kMirrorStaticReferences) =
      layout.static_references;
  loader_field.Set(mirror, klass->loader->java_object());
  known::class_module.Set(mirror, ModuleObjectOf(klass));
  known::class_domain.Set(mirror, *protection_domain);
  class_data_field.Set(mirror, *class_data);
  modifiers_field.Set(mirror, ModifiersOf(klass));
  primitive_field.Set(mirror, klass->is_primitive());
  if (klass->is_array()) {
    component_field.Set(mirror, MirrorOf(klass->component));
  }
  return mirror;
}

void AttachMirror(Class* klass, Ref mirror) {
  Root* root = klass->group->Keep(mirror);
  if (klass->group != klass->loader && !klass->is_array()) {
    klass->group->anchor = root;
  }
  // Last, because it says that the class is complete.
  std::atomic_ref(klass->mirror).store(root, std::memory_order_release);
}

void AdoptJavaBase() {
  for (const Class* klass = BootLoader()->defined; klass != nullptr;
       klass = klass->next_in_loader) {
    known::class_module.Set(MirrorOf(klass), ModuleObjectOf(klass));
  }
}

}  // namespace tenon::vm
