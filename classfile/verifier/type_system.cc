#include "classfile/verifier/type_system.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  return IsClassAssignable(from.name(), to.name());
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
  return Type::Class(CommonSuperclass(a.name(), b.name()));
}

bool TypeSystem::PassesProtectedCheck(Type named, const MemberRef& member,
                                      Type object) {
  if (object == self() || object == kNull || !named.is_class() ||
      !HasSuperclassNamed(named.name()) ||
      !IsForeignProtected(named.name(), member.name, member.descriptor)) {
    return true;
  }
  // An array's clone is public, but old compilers named Object's.
  if (object.is_array()) return named == kObject && member.name == "clone";
  // That Object is assignable to an interface proves nothing about the object.
  return object != kObject && IsAssignable(object, self());
}

bool TypeSystem::IsClassAssignable(std::string_view from, std::string_view to) {
  const LoadedClass* target = Load(to);
  const bool holds = target != nullptr &&
                     (IsInterface(target) || IsSubclass(Load(from), target));
  return Note({Fact::Kind::kAssignable, holds, from, to});
}

std::string_view TypeSystem::CommonSuperclass(std::string_view a,
                                              std::string_view b) {
  const LoadedClass* common = Load(a);
  const LoadedClass* other =
      common == nullptr || IsInterface(common) ? nullptr : Load(b);
  std::string_view name = kObject.name();
  if (other != nullptr) {
    while (!IsSubclass(other, common)) common = hierarchy_.SuperclassOf(common);
    name = hierarchy_.FileOf(common).name;
  }
  Note({Fact::Kind::kCommonSuperclass, true, a, b, name});
  return name;
}

const MemberInfo* TypeSystem::FindMember(const ClassFile& holder,
                                         std::string_view name,
                                         std::string_view descriptor) {
  // Sorting costs about as much as this many linear searches.
  constexpr size_t kSearchesPerSort = 64;
  const size_t count = holder.fields.size() + holder.methods.size();
  members_passed_ += count;
  if (count <= kSearchesPerSort || members_passed_ < kSearchesPerSort * count) {
    if (descriptor.front() == '(') return holder.FindMethod(name, descriptor);
    return holder.FindField(name, descriptor);
  }
  const auto key = [](const MemberInfo* member) {
    return std::pair(member->name, member->descriptor);
  };
  std::vector<const MemberInfo*>& sorted = sorted_members_[&holder];
  if (sorted.empty()) {
    for (const MemberInfo& field : holder.fields) sorted.push_back(&field);
    for (const MemberInfo& method : holder.methods) sorted.push_back(&method);
    std::ranges::sort(sorted, {}, key);
  }
  const auto found =
      std::ranges::equal_range(sorted, std::pair(name, descriptor), {}, key);
  return found.empty() ? nullptr : found.front();
}

bool TypeSystem::IsForeignProtected(std::string_view named,
                                    std::string_view name,
                                    std::string_view descriptor) {
  // Through this class's loader, a superclass's name may mean another class.
  const LoadedClass* holder = Load(named);
  if (!IsSubclass(self_, holder)) holder = nullptr;
  bool holds = false;
  for (; holder != nullptr; holder = hierarchy_.SuperclassOf(holder)) {
    const MemberInfo* found =
        FindMember(hierarchy_.FileOf(holder), name, descriptor);
    if (found != nullptr) {
      holds = found->Is(kAccProtected) && !hierarchy_.IsInPackageOfSelf(holder);
      break;
    }
  }
  return Note({Fact::Kind::kForeignProtected, holds, named, name, descriptor});
}

std::string TypeSystem::Superclasses() {
  std::string names;
  for (const LoadedClass* super = self_;
       (super = hierarchy_.SuperclassOf(super)) != nullptr;) {
    names.append(hierarchy_.FileOf(super).name).push_back(';');
  }
  return names;
}

bool TypeSystem::HasSuperclassNamed(std::string_view name) {
  for (const LoadedClass* super = self_;
       (super = hierarchy_.SuperclassOf(super)) != nullptr;) {
    if (hierarchy_.FileOf(super).name == name) return true;
  }
  return false;
}

void TypeSystem::StartRecording() {
  superclasses_ = Superclasses();
  facts_ = {{Fact::Kind::kSuperclasses, true, superclasses_}};
}

bool TypeSystem::Note(const Fact& fact) {
  if (!facts_.empty() && facts_.back() != fact) facts_.push_back(fact);
  return fact.holds;
}

const VerificationRecord* TypeSystem::Record(Arena& arena) const {
  std::set<Fact> seen;
  std::set<std::string_view> names;
  const auto keep = [&](std::string_view name) {
    if (name.empty()) return std::string_view();
    const auto kept = names.find(name);
    return kept != names.end() ? *kept : *names.insert(arena.Copy(name)).first;
  };
  std::vector<Fact> distinct;
  for (const Fact& fact : facts_) {
    if (!seen.insert(fact).second) continue;
    distinct.push_back({fact.kind, fact.holds, keep(fact.first),
                        keep(fact.second), keep(fact.third)});
  }
  return arena.New<VerificationRecord>(
      VerificationRecord{arena.Copy(std::span(distinct))});
}

bool TypeSystem::Confirms(const VerificationRecord& record) {
  return std::ranges::all_of(record.facts, [this](const Fact& fact) {
    return Confirms(fact) && !has_failed();
  });
}

bool TypeSystem::Confirms(const Fact& fact) {
  switch (fact.kind) {
    case Fact::Kind::kSuperclasses:
      return Superclasses() == fact.first;
    case Fact::Kind::kAssignable:
      return IsClassAssignable(fact.first, fact.second) == fact.holds;
    case Fact::Kind::kCommonSuperclass:
      return CommonSuperclass(fact.first, fact.second) == fact.third;
    case Fact::Kind::kForeignProtected:
      return IsForeignProtected(fact.first, fact.second, fact.third) ==
             fact.holds;
  }
  return false;
}

bool TypeSystem::IsSubclass(const LoadedClass* sub, const LoadedClass* super) {
  for (; sub != nullptr; sub = hierarchy_.SuperclassOf(sub)) {
    if (sub == super) return true;
  }
  return false;
}

const LoadedClass* TypeSystem::Load(std::string_view name) {
  // No loader knows a hidden class by its name.
  if (name == file_.name) return self_;
  if (has_failed()) return nullptr;
  const LoadedClass* loaded = hierarchy_.Load(name);
  if (loaded == nullptr) unloadable_ = name;
  return loaded;
}

}  // namespace tenon::classfile::verifier
