#include "vm/classes/class_builder.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "modules/module_entry.h"
#include "modules/module_graph.h"
#include "vm/classes/layout.h"
#include "vm/classes/metadata_size.h"
#include "vm/core/class_table.h"
#include "vm/core/loader.h"
#include "vm/core/member_index.h"
#include "vm/core/stubs.h"
#include "vm/core/symbols.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

using classfile::kAccAbstract;
using classfile::kAccFinal;
using classfile::kAccPrivate;
using classfile::kAccProtected;
using classfile::kAccPublic;
using classfile::kAccStatic;

void Inherit(Class* klass, Class* super) {
  klass->super = super;
  if (super == nullptr || klass->is_interface()) return;
  klass->vtable_length = super->vtable_length;
  std::copy_n(super->vtable(), super->vtable_length, klass->vtable());
  klass->has_finalizer = super->has_finalizer;
}

void ShareSecondarySupers(Class* klass, const Class& with) {
  klass->secondary_table = with.secondary_table;
  klass->secondary_supers = with.secondary_supers;
  klass->secondary_count = with.secondary_count;
}

void ListSupertypes(Class* klass, const Class* above, Arena& arena) {
  if (above != nullptr) {
    klass->display = above->display;
    klass->depth = std::min<int>(above->depth + 1, Class::kDisplaySize);
    ShareSecondarySupers(klass, *above);
  }
  if (klass->bottom()->is_interface()) klass->depth = Class::kDisplaySize;
  if (klass->is_primary()) klass->display[klass->depth] = klass;

  std::vector<Class*> supers(klass->secondary_supers,
                             klass->secondary_supers + klass->secondary_count);
  const auto add = [&](Class* super) {
    if (std::ranges::find(supers, super) == supers.end()) {
      supers.push_back(super);
    }
  };
  if (!klass->is_primary() && !klass->is_array()) add(klass);
  for (const Class* interface : klass->interfaces) {
    std::for_each_n(interface->secondary_supers, interface->secondary_count,
                    add);
  }
  if (above != nullptr && supers.size() == klass->secondary_count) return;
  // As a lambda's class does.
  if (!supers.empty() &&
      std::ranges::equal(supers, std::span(supers[0]->secondary_supers,
                                           supers[0]->secondary_count))) {
    return ShareSecondarySupers(klass, *supers[0]);
  }
  std::vector<uint32_t> indices(supers.size());
  std::ranges::transform(supers, indices.begin(), &Class::index);
  klass->secondary_table = SupertypeTable::Of(indices, arena);
  klass->secondary_supers = arena.Copy(std::span(supers)).data();
  klass->secondary_count = static_cast<uint32_t>(supers.size());
}

void MakeFields(ClassDraft& draft, Class* klass) {
  const auto infos = klass->file->fields;
  klass->fields = NewMembers<Field>(infos.size(), draft.arena());
  for (size_t i = 0; i < infos.size(); ++i) {
    const classfile::FieldInfo& info = infos[i];
    klass->fields[i] = {.holder = klass,
                        .info = &info,
                        .name = draft.Name(info.name),
                        .descriptor = draft.Name(info.descriptor),
                        .flags = info.access_flags,
                        .type = info.type};
    klass->has_constant_values |= info.constant_value_index != 0;
  }
  IndexMembers(klass->fields);
}

// One instruction, which the library spells out bit by bit.
bool IsSquareRoot(const classfile::ClassFile& file,
                  const classfile::MethodInfo& method) {
  return method.vm_annotations.Has(VmAnnotation::kIntrinsicCandidate) &&
         method.name == "sqrt" &&
         (file.name == "java/lang/Math" || file.name == "java/lang/StrictMath");
}

// The VM has faster ones, and a result must not change when code is compiled.
bool IsElementaryFunction(const classfile::ClassFile& file,
                          const classfile::MethodInfo& method) {
  return method.vm_annotations.Has(VmAnnotation::kIntrinsicCandidate) &&
         file.name == "java/lang/Math" &&
         (method.name == "exp" || method.name == "log" ||
          method.name == "pow" || method.name == "log10" ||
          method.name == "tanh" || method.name == "cbrt" ||
          method.name == "sin" || method.name == "cos" || method.name == "tan");
}

void MakeMethods(ClassDraft& draft, Class* klass) {
  const auto infos = klass->file->methods;
  klass->methods = NewMembers<Method>(infos.size(), draft.arena());
  for (size_t i = 0; i < infos.size(); ++i) {
    const classfile::MethodInfo& info = infos[i];
    Method& method = klass->methods[i];
    method.holder = klass;
    method.name = draft.Name(info.name);
    method.descriptor = draft.Name(info.descriptor);
    method.argument_slots = info.argument_slots;
    SetBody(method, *klass->file, info);
    if (info.IsClassInitializer() && method.is_static() &&
        info.descriptor == "()V") {
      klass->initializer = &method;
    }
  }
  IndexMembers(klass->methods);
}

modules::PackageEntry* PackageIn(Loader& loader, std::string_view name) {
  if (modules::PackageEntry* known = loader.modules->FindPackage(name)) {
    return known;
  }
  return &TheModuleGraph().PackageFor(*loader.modules,
                                      loader.KeepSymbol(Hold(name)));
}

bool IsVirtual(const classfile::MethodInfo& method) {
  return !method.Is(kAccStatic | kAccPrivate) && !method.IsConstructor();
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
bool OverrideEntries(Thread& thread, Class* klass) {
  for (uint32_t i = 0; i < klass->vtable_length; ++i) {
    Method* inherited = klass->vtable()[i];
    Method* method =
        klass->DeclaredMethod(inherited->name, inherited->descriptor);
    if (method == nullptr || !IsVirtual(*method->info) ||
        !OverridesEntry(*method, i)) {
      continue;
    }
    if (inherited->Is(kAccFinal)) {
      return Throw(
          thread, Throwable::kIncompatibleClassChangeError,
          absl::StrCat("class ", klass->ExternalName(),
                       " overrides final method ",
                       inherited->holder->ExternalName(), ".",
                       method->name->view(), method->descriptor->view()));
    }
    if (!inherited->overridden) inherited->overridden = true;
    klass->vtable()[i] = method;
    // Otherwise a method could take the entry without overriding this one.
    if (IsVisibleOutsidePackage(*method) ||
        !IsVisibleOutsidePackage(*inherited)) {
      method->vtable_index = static_cast<int32_t>(i);
    }
  }
  return true;
}

// Gives the method a new entry, if it has taken over none.
void EnterInVtable(Method& method) {
  Class* klass = method.holder;
  if (method.vtable_index == Method::kNoVtableIndex && !klass->Is(kAccFinal)) {
    method.vtable_index = static_cast<int32_t>(klass->vtable_length++);
    klass->vtable()[method.vtable_index] = &method;
  }
  if (klass->Is(kAccFinal) || method.Is(kAccFinal)) {
    method.vtable_index = Method::kNoVtableIndex;
  }
}

// An upper bound.
size_t VtableRoom(const classfile::ClassFile& file, const Class* super) {
  if (file.Is(classfile::kAccInterface)) return 0;
  const size_t inherited = super != nullptr ? super->vtable_length : 0;
  if (file.Is(kAccFinal)) return inherited;
  return inherited + std::ranges::count_if(file.methods, IsVirtual);
}

// A `finalize` that only returns is as good as none.
void NoteFinalizer(const Method& method) {
  if (method.info->name == "finalize" && method.info->descriptor == "()V") {
    method.holder->has_finalizer =
        method.info->code == nullptr || method.info->code->bytecode.size() > 1;
  }
}

// Of a hidden class's name, which programs print. Its index depends on the
// archive, and so does how many the library makes in its own modules.
uint64_t SuffixOf(Thread& thread, const Class& klass) {
  Loader& loader = *klass.loader;
  const Symbol* place = klass.module()->location();
  if (loader.is_boot() ||
      (place != nullptr && place->view().starts_with("jrt:"))) {
    return klass.index;
  }
  const auto of_loader =
      static_cast<uint64_t>(IdentityHash(thread, loader.java_object()));
  return of_loader << 32 | ++loader.hidden_class_count;
}

}  // namespace

void SetBody(Method& method, const classfile::ClassFile& file,
             const classfile::MethodInfo& info) {
  method.info = &info;
  method.flags = info.access_flags;
  method.kind = Method::Kind::kBytecode;
  const uint8_t* entry = tenon_interpreter_entry;
  if (info.code == nullptr || IsElementaryFunction(file, info)) {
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

Class* BuildClass(Thread& thread, ClassDraft& draft,
                  const classfile::ClassFile* file, bool hidden, Class* super,
                  std::span<Class*> interfaces) {
  Arena& arena = draft.arena();
  const Bytes used_before = arena.used();
  const Bytes names_before = Symbols().permanent_size();
  const size_t vtable_room = VtableRoom(*file, super);
  Class* klass = draft.NewClass(thread, vtable_room);
  if (klass == nullptr) return nullptr;
  klass->file = file;
  klass->flags = file->access_flags;
  klass->is_hidden = hidden;
  klass->package = PackageIn(*klass->loader, classfile::PackageOf(file->name));
  klass->name =
      hidden ? draft.Name(absl::StrCat(
                   file->name, "+0x",
                   absl::Hex(SuffixOf(thread, *klass), absl::kZeroPad16)))
             : draft.Name(file->name);
  klass->interfaces = interfaces;
  MakeMethods(draft, klass);
  MakeFields(draft, klass);
  klass->resolved = ResolvedEntries(file->constant_pool, arena);
  klass->resolved[file->this_class_index] = klass;

  Inherit(klass, super);
  ListSupertypes(klass, super, arena);
  LayOutInstances(klass, arena);
  if (IsMakingArchive()) {
    RecordFootprint(*klass,
                    arena.used() - used_before +
                        Bytes(sizeof(Class) + vtable_room * sizeof(Method*)),
                    Symbols().permanent_size() - names_before);
  }
  if (klass->is_interface()) return klass;
  if (!OverrideEntries(thread, klass)) return nullptr;
  for (Method& method : klass->methods) {
    if (!IsVirtual(*method.info)) continue;
    EnterInVtable(method);
    NoteFinalizer(method);
  }
  return klass;
}

Class* BuildArrayClass(Thread& thread, Class* component, Class* widened) {
  Class* object = known::object.IfLoaded();
  ClassDraft draft(component->loader, *component->group);
  Class* klass = draft.NewClass(thread, object->vtable_length);
  if (klass == nullptr) return nullptr;
  klass->name = draft.Name("[" + component->Descriptor());
  klass->component = component;
  klass->flags = (component->flags & kAccPublic) | kAccFinal | kAccAbstract;
  klass->state = ClassState::kInitialized;
  klass->interfaces = draft.arena().NewArray<Class*>(2);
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
  ListSupertypes(klass, widened, draft.arena());
  const Ref mirror = NewMirror(thread, klass);
  if (!mirror) return nullptr;

  MutexLock lock(component->loader->mutex);
  if (Class* winner = component->array_class) return winner;
  draft.Complete(mirror);
  return component->array_class = klass;
}

Class* BuildPrimitiveClass(Thread& thread, BasicType type) {
  ClassDraft draft(BootLoader(), *BootLoader());
  Class* klass = draft.NewClass(thread, 0);
  klass->name = Intern(classfile::TypeName(type));
  klass->type = type;
  klass->flags = kAccPublic | kAccFinal | kAccAbstract;
  klass->state = ClassState::kInitialized;
  ListSupertypes(klass, nullptr, draft.arena());
  const Ref mirror = NewMirror(thread, klass);
  TENON_CHECK(mirror);
  draft.Complete(mirror);
  return klass;
}

}  // namespace tenon::vm
