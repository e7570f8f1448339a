#ifndef TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_
#define TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_

#include <string_view>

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

 private:
  bool IsProperlyAssignable(Type from, Type to);
  bool IsForeignAndProtected(Type named, const MemberRef& member);
  bool IsSubclass(const LoadedClass* sub, const LoadedClass* super);
  bool IsInterface(const LoadedClass* loaded) {
    return hierarchy_.FileOf(loaded).Is(kAccInterface);
  }
  const LoadedClass* Load(Type type);

  ClassHierarchy& hierarchy_;
  const LoadedClass* self_;
  const ClassFile& file_;
  std::string_view unloadable_;
};

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_TYPE_SYSTEM_H_
