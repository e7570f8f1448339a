#ifndef TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_
#define TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/verifier/type.h"
#include "classfile/verifier/verifier.h"

namespace tenon::classfile::verifier {

// The relations between types, as one class sees them. Once a class has failed
// to load, answers mean nothing.
class TypeSystem {
 public:
  explicit TypeSystem(ClassHierarchy& hierarchy)
      : hierarchy_(hierarchy),
        self_(hierarchy.Self()),
        file_(hierarchy.FileOf(self_)) {}

  const ClassFile& file() const { return file_; }
  Type self() const { return Type::Class(file_.name); }
  bool has_failed() const { return !unloadable_.empty(); }
  std::string_view unloadable() const { return unloadable_; }

  // Any class is assignable to any interface; invokeinterface checks that.
  bool IsAssignable(Type from, Type to) {
    return from == to || to.is(Type::Kind::kTop) ||
           IsProperlyAssignable(from, to);
  }

  // The most specific type to which both are assignable.
  Type Merge(Type a, Type b);

  // A protected member that a superclass in another package declares may be
  // used only on objects of this class's own kind (JVMS 4.10.1.8).
  bool PassesProtectedCheck(Type named, const MemberRef& member, Type object);

  // The field or method that `holder` declares, or null.
  const MemberInfo* FindMember(const ClassFile& holder, std::string_view name,
                               std::string_view descriptor);

  // Keeps the facts that later answers rest on, for Record.
  void StartRecording();
  const VerificationRecord* Record(Arena& arena) const;
  bool Confirms(const VerificationRecord& record);

 private:
  using Fact = VerificationRecord::Fact;

  // The questions that the hierarchy answers. Each notes its answer.
  bool IsClassAssignable(std::string_view from, std::string_view to);
  std::string_view CommonSuperclass(std::string_view a, std::string_view b);
  bool IsForeignProtected(std::string_view named, std::string_view name,
                          std::string_view descriptor);
  std::string Superclasses();

  bool Note(const Fact& fact);  // Returns `fact.holds`.
  bool Confirms(const Fact& fact);
  bool HasSuperclassNamed(std::string_view name);
  bool IsProperlyAssignable(Type from, Type to);
  bool IsSubclass(const LoadedClass* sub, const LoadedClass* super);
  bool IsInterface(const LoadedClass* loaded) {
    return hierarchy_.FileOf(loaded).Is(kAccInterface);
  }
  const LoadedClass* Load(std::string_view name);

  ClassHierarchy& hierarchy_;
  const LoadedClass* self_;
  const ClassFile& file_;
  std::string_view unloadable_;
  std::string superclasses_;
  // Those of wide classes, once many look-ups have shown it to be worth while.
  std::map<const ClassFile*, std::vector<const MemberInfo*>> sorted_members_;
  size_t members_passed_ = 0;
  std::vector<Fact> facts_;  // Empty unless recording; with repetitions.
};

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_
