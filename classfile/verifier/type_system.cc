#include "classfile/verifier/type_system.h"

#include <string_view>

namespace tenon::classfile::verifier {
namespace {

bool HoldsReferences(Type type) {
  return type.is_array() && type.component_kind() == BasicType::kReference;
}

}  // namespace

bool TypeSystem::IsProperlyAssignable(Type from, Type to) {
  if (!to.is(Type::Kind::kObject) || !from.is_initialized_reference()) {
    return false;
  }
  if (from == kNull || to == kObject) return true;
  if (to.is_array()) {
    return HoldsReferences(from) && HoldsReferences(to) &&
           IsAssignable(from.Component(), to.Component());
  }
  if (from.is_array()) {
    return to.name() == "java/lang/Cloneable" ||
           to.name() == "java/io/Serializable";
  }
  const LoadedClass* target = Load(to);
  return target != nullptr &&
         (IsInterface(target) || IsSubclass(Load(from), target));
}

Type TypeSystem::Merge(Type a, Type b) {
  if (a == b) return a;
  if (!a.is_initialized_reference() || !b.is_initialized_reference()) {
    return kTop;
  }
  if (a == kNull) return b;
  if (b == kNull) return a;
  if (HoldsReferences(a) && HoldsReferences(b)) {
    const Type component = Merge(a.Component(), b.Component());
    return component.WithDimensions(component.dimensions() + 1);
  }
  if (a.is_array() || b.is_array() || a == kObject || b == kObject) {
    return kObject;
  }
  const LoadedClass* common = Load(a);
  if (common == nullptr || IsInterface(common)) return kObject;
  const LoadedClass* other = Load(b);
  if (other == nullptr) return kObject;
  while (!IsSubclass(other, common)) common = hierarchy_.SuperclassOf(common);
  return Type::Class(hierarchy_.FileOf(common).name);
}

bool TypeSystem::PassesProtectedCheck(Type named, const MemberRef& member,
                                      Type object) {
  if (object == self() || object == kNull ||
      !IsForeignAndProtected(named, member)) {
    return true;
  }
  // An array's clone is public, but old compilers named Object's.
  if (object.is_array()) return named == kObject && member.name == "clone";
  // That Object is assignable to an interface proves nothing about the object.
  return object != kObject && IsAssignable(object, self());
}

bool TypeSystem::IsForeignAndProtected(Type named, const MemberRef& member) {
  if (!named.is_class()) return false;
  const LoadedClass* holder = hierarchy_.SuperclassOf(self_);
  while (holder != nullptr && hierarchy_.FileOf(holder).name != named.name()) {
    holder = hierarchy_.SuperclassOf(holder);
  }
  if (holder == nullptr) return false;
  // Through this class's loader, the superclass's name may mean another class.
  holder = Load(named);
  if (!IsSubclass(self_, holder)) return false;
  for (; holder != nullptr; holder = hierarchy_.SuperclassOf(holder)) {
    const ClassFile& file = hierarchy_.FileOf(holder);
    const MemberInfo* found = nullptr;
    if (member.descriptor.front() == '(') {
      found = file.FindMethod(member.name, member.descriptor);
    } else {
      found = file.FindField(member.name, member.descriptor);
    }
    if (found != nullptr) {
      return found->Is(kAccProtected) && !hierarchy_.IsInPackageOfSelf(holder);
    }
  }
  return false;
}

bool TypeSystem::IsSubclass(const LoadedClass* sub, const LoadedClass* super) {
  for (; sub != nullptr; sub = hierarchy_.SuperclassOf(sub)) {
    if (sub == super) return true;
  }
  return false;
}

const LoadedClass* TypeSystem::Load(Type type) {
  // No loader knows a hidden class by its name.
  if (type == self()) return self_;
  if (has_failed()) return nullptr;
  const LoadedClass* loaded = hierarchy_.Load(type.name());
  if (loaded == nullptr) unloadable_ = type.name();
  return loaded;
}

}  // namespace tenon::classfile::verifier
