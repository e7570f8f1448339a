#include "vm/core/class_builder.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_table.h"
#include "vm/core/exceptions.h"
#include "vm/core/known.h"
#include "vm/core/layout.h"
#include "vm/core/stubs.h"
#include "vm/core/universe.h"

namespace tenon::vm {
namespace {

using classfile::kAccAbstract;
using classfile::kAccFinal;
using classfile::kAccPrivate;
using classfile::kAccProtected;
using classfile::kAccPublic;
using classfile::kAccStatic;

// The vtable has `vtable_room` entries, of which none is in use yet.
Class* NewClass(Thread& thread, Loader* loader, ClassGroup& group,
                size_t vtable_room) {
  // A class is written to as it is used, just as its code is.
  Arena* apart = core_options().code_arena;
  Arena& arena = apart != nullptr ? *apart : group.arena;
  auto* klass =
      new (arena.Allocate(Bytes(sizeof(Class) + vtable_room * sizeof(Method*))))
          Class;
  klass->loader = loader;
  klass->group = &group;
  if (EnterInClassTable(klass)) return klass;
  return Throw(thread, Throwable::kOutOfMemoryError,
               "Metaspace: a VM holds at most 4,194,303 classes");
}

void Inherit(Class* klass, Class* super) {
  klass->super = super;
  if (super == nullptr || klass->is_interface()) return;
  klass->vtable_length = super->vtable_length;
  std::copy_n(super->vtable(), super->vtable_length, klass->vtable());
  klass->has_finalizer = super->has_finalizer;
}

void ListSupertypes(Class* klass, const Class* above) {
  if (above != nullptr) {
    klass->display = above->display;
    klass->depth = std::min<int>(above->depth + 1, Class::kDisplaySize);
    klass->secondary_supers = above->secondary_supers;
    klass->secondary_count = above->secondary_count;
    klass->secondary_filter = above->secondary_filter;
  }
  if (klass->bottom()->is_interface()) klass->depth = Class::kDisplaySize;
  if (klass->is_primary()) klass->display[klass->depth] = klass;

  std::vector<Class*> supers(klass->secondary_supers,
                             klass->secondary_supers + klass->secondary_count);
  const auto add = [&](Class* super) {
    if (std::ranges::find(supers, super) != supers.end()) return;
    supers.push_back(super);
    klass->secondary_filter |= uint64_t{1} << super->index % 64;
  };
  if (!klass->is_primary() && !klass->is_array()) add(klass);
  for (const Class* interface : klass->interfaces) {
    std::for_each_n(interface->secondary_supers, interface->secondary_count,
                    add);
  }
  if (supers.size() == klass->secondary_count) return;
  klass->secondary_supers = klass->group->arena.Copy(std::span(supers)).data();
  klass->secondary_count = static_cast<uint32_t>(supers.size());
}

std::span<Field> MakeFields(Arena& arena, const classfile::ClassFile& file) {
  const std::span<Field> fields = arena.NewArray<Field>(file.fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const classfile::FieldInfo& info = file.fields[i];
    fields[i] = {.info = &info,
                 .name = Intern(info.name),
                 .descriptor = Intern(info.descriptor),
                 .flags = info.access_flags,
                 .type = info.type};
  }
  return fields;
}

// One instruction, which the library spells out bit by bit.
bool IsSquareRoot(const classfile::ClassFile& file,
                  const classfile::MethodInfo& method) {
  return method.vm_annotations.Has(VmAnnotation::kIntrinsicCandidate) &&
         method.name == "sqrt" &&
         (file.name == "java/lang/Math" || file.name == "java/lang/StrictMath");
}

// The VM has faster ones, and a result must not change when code is compiled.
bool IsExponential(const classfile::ClassFile& file,
                   const classfile::MethodInfo& method) {
  return method.vm_annotations.Has(VmAnnotation::kIntrinsicCandidate) &&
         file.name == "java/lang/Math" &&
         (method.name == "exp" || method.name == "log" || method.name == "pow");
}

std::span<Method> MakeMethods(Arena& arena, const classfile::ClassFile& file) {
  const std::span<Method> methods = arena.NewArray<Method>(file.methods.size());
  for (size_t i = 0; i < methods.size(); ++i) {
    const classfile::MethodInfo& info = file.methods[i];
    Method& method = methods[i];
    method.name = Intern(info.name);
    method.descriptor = Intern(info.descriptor);
    method.argument_slots = info.argument_slots;
    SetBody(method, file, info);
  }
  return methods;
}

bool IsVirtual(const Method& method) {
  return !method.Is(kAccStatic | kAccPrivate) && !method.info->IsConstructor();
}

bool IsVisibleOutsidePackage(const Method& method) {
  return method.Is(kAccPublic | kAccProtected);
}

// Overriding is transitive, so any method that has had the entry will do.
bool OverridesEntry(const Method& method, uint32_t index) {
  for (Class* super = method.holder->super;
       super != nullptr && index < super->vtable_length; super = super->super) {
    if (OverridesDirectly(method, *super->vtable()[index])) return true;
  }
  return false;
}

// Final methods have entries too, so that this finds attempts to override them.
bool EnterInVtable(Thread& thread, Method& method) {
  Class* klass = method.holder;
  const uint32_t inherited_length =
      klass->super != nullptr ? klass->super->vtable_length : 0;
  int32_t index = Method::kNoVtableIndex;
  for (uint32_t i = 0; i < inherited_length; ++i) {
    Method* inherited = klass->super->vtable()[i];
    if (inherited->name != method.name ||
        inherited->descriptor != method.descriptor ||
        !OverridesEntry(method, i)) {
      continue;
    }
    if (inherited->Is(kAccFinal)) {
      return Throw(
          thread, Throwable::kIncompatibleClassChangeError,
          absl::StrCat("class ", klass->ExternalName(),
                       " overrides final method ",
                       inherited->holder->ExternalName(), ".",
                       method.name->view(), method.descriptor->view()));
    }
    if (!inherited->overridden) inherited->overridden = true;
    klass->vtable()[i] = &method;
    // Otherwise a method could take the entry without overriding this one.
    if (IsVisibleOutsidePackage(method) ||
        !IsVisibleOutsidePackage(*inherited)) {
      index = static_cast<int32_t>(i);
    }
  }
  if (klass->Is(kAccFinal)) return true;
  if (index == Method::kNoVtableIndex) {
    index = static_cast<int32_t>(klass->vtable_length++);
    klass->vtable()[index] = &method;
  }
  if (!method.Is(kAccFinal)) method.vtable_index = index;
  return true;
}

// An upper bound.
size_t VtableRoom(const classfile::ClassFile& file, const Class* super,
                  std::span<const Method> methods) {
  if (file.Is(classfile::kAccInterface)) return 0;
  const size_t inherited = super != nullptr ? super->vtable_length : 0;
  if (file.Is(kAccFinal)) return inherited;
  return inherited + std::ranges::count_if(methods, IsVirtual);
}

// A `finalize` that only returns is as good as none.
void NoteFinalizer(const Method& method) {
  if (method.info->name == "finalize" && method.info->descriptor == "()V") {
    method.holder->has_finalizer =
        method.info->code == nullptr || method.info->code->bytecode.size() > 1;
  }
}

}  // namespace

void SetBody(Method& method, const classfile::ClassFile& file,
             const classfile::MethodInfo& info) {
  method.info = &info;
  method.flags = info.access_flags;
  method.kind = Method::Kind::kBytecode;
  const uint8_t* entry = tenon_interpreter_entry;
  if (info.code == nullptr || IsExponential(file, info)) {
    method.kind =
        info.Is(kAccAbstract) ? Method::Kind::kThrowing : Method::Kind::kNative;
    entry = tenon_native_entry;
  } else if (IsSquareRoot(file, info)) {
    entry = tenon_square_root_entry;
  }
  method.entry_offset.store(EntryOffsetOf(entry), std::memory_order_relaxed);
}

int64_t EntryOffsetOf(const uint8_t* stub) {
  return static_cast<int64_t>(
      (Address(stub) - Address(tenon_interpreter_entry)).count());
}

bool OverridesDirectly(const Method& method, const Method& inherited) {
  return IsVisibleOutsidePackage(inherited) ||
         method.holder->IsInSamePackageAs(inherited.holder);
}

Class* BuildClass(Thread& thread, Loader* loader, ClassGroup& group,
                  const classfile::ClassFile* file, bool hidden, Class* super,
                  std::span<Class*> interfaces) {
  Arena& arena = group.arena;
  const std::span<Method> methods = MakeMethods(arena, *file);
  Class* klass =
      NewClass(thread, loader, group, VtableRoom(*file, super, methods));
  if (klass == nullptr) return nullptr;
  klass->file = file;
  klass->flags = file->access_flags;
  klass->is_hidden = hidden;
  klass->name =
      hidden ? Intern(absl::StrCat(file->name, "+0x",
                                   absl::Hex(klass->index, absl::kZeroPad16)))
             : Intern(file->name);
  klass->package = &universe->module_graph.PackageFor(
      *loader->modules, Intern(classfile::PackageOf(file->name)));
  klass->interfaces = interfaces;
  klass->methods = methods;
  klass->fields = MakeFields(arena, *file);
  klass->resolved = static_cast<std::atomic<void*>*>(
      arena.Allocate(Bytes(sizeof(void*)) * file->constant_pool.size()));
  klass->resolved[file->this_class_index] = klass;
  for (Field& field : klass->fields) {
    field.holder = klass;
    klass->has_constant_values |= field.info->constant_value_index != 0;
  }
  for (Method& method : methods) {
    method.holder = klass;
    if (method.info->IsClassInitializer() && method.is_static() &&
        method.info->descriptor == "()V") {
      klass->initializer = &method;
    }
  }

  Inherit(klass, super);
  ListSupertypes(klass, super);
  LayOutInstances(klass);
  if (klass->is_interface()) return klass;
  for (Method& method : methods) {
    if (!IsVirtual(method)) continue;
    if (!EnterInVtable(thread, method)) return nullptr;
    NoteFinalizer(method);
  }
  return klass;
}

Class* BuildArrayClass(Thread& thread, Class* component, Class* widened) {
  Class* object = known::object.IfLoaded();
  Class* klass = NewClass(thread, component->loader, *component->group,
                          object->vtable_length);
  if (klass == nullptr) return nullptr;
  klass->name = Intern("[" + component->Descriptor());
  klass->component = component;
  klass->flags = (component->flags & kAccPublic) | kAccFinal | kAccAbstract;
  klass->state = ClassState::kInitialized;
  klass->interfaces = klass->group->arena.NewArray<Class*>(2);
  klass->interfaces[0] = known::cloneable.IfLoaded();
  klass->interfaces[1] = known::serializable.IfLoaded();
  const uint32_t element_size = SizeOf(component->type);
  klass->shape = {
      .kind = component->is_primitive() ? Shape::Kind::kPrimitiveArray
                                        : Shape::Kind::kReferenceArray,
      .element_shift = static_cast<uint8_t>(std::countr_zero(element_size)),
      .size = ArrayBaseOffset(element_size),
      .is_unloadable = klass->group->is_unloadable};
  Inherit(klass, object);
  ListSupertypes(klass, widened);
  return klass;
}

Class* BuildPrimitiveClass(Thread& thread, BasicType type) {
  Class* klass =
      NewClass(thread, universe->boot_loader, *universe->boot_loader, 0);
  klass->name = Intern(classfile::TypeName(type));
  klass->type = type;
  klass->flags = kAccPublic | kAccFinal | kAccAbstract;
  klass->state = ClassState::kInitialized;
  ListSupertypes(klass, nullptr);
  return klass;
}

void AddToHierarchy(Thread& thread, Class* klass) {
  if (Loader* loader = klass->loader; klass->group == loader) {
    klass->next_in_loader = loader->defined;
    while (
        !loader->defined.compare_exchange_weak(klass->next_in_loader, klass)) {
    }
  }
  if (klass->file != nullptr) compiler::OnClassDefined(thread, klass);
}

}  // namespace tenon::vm
