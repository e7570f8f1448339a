// Building objects and arrays out of the VM's own data.

#ifndef TENON_VM_OBJECTS_BUILDING_H_
#define TENON_VM_OBJECTS_BUILDING_H_

#include <cstddef>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/objects/known.h"

namespace tenon::vm {

// Makes an instance without running a constructor. Each step tells whether all
// is well so far, so that values which may throw can be chained:
//
//   ObjectBuilder point(thread, point_class);
//   point.ok() && point.Set(name, NewString(...)) && point.Set(x, 1);
//   return point.Finish();
class ObjectBuilder {
 public:
  ObjectBuilder(Thread& thread, KnownClass& klass);

  bool ok() const { return !thread_.has_exception(); }

  template <typename T>
  bool Set(KnownField<T>& field, std::type_identity_t<T> value) {
    if (ok()) field.Set(*object_, value);
    return ok();
  }

  // Null if anything threw.
  Ref Finish() const { return ok() ? *object_ : nullptr; }

 private:
  Thread& thread_;
  Local object_;
};

// These return null if they throw.

// `element` is asked for each index in turn, and may allocate or throw.
Ref NewFilledArray(Thread& thread, KnownClass& component, size_t length,
                   FunctionRef<Ref(size_t)> element);
Ref NewClassArray(Thread& thread, std::span<Class* const> classes);
Ref NewStringArray(Thread& thread, std::span<const std::string_view> texts);
// Also null if the attribute is absent.
Ref NewAttributeBytes(Thread& thread, classfile::ByteSpan attribute);
// The interned text of a Utf8 constant; also null for the index 0.
Ref InternUtf8At(Thread& thread, const Class* holder, uint16_t index);

Ref MirrorOrNull(const Class* klass);

// The text of a String, with slashes for its dots.
std::string InternalNameOf(Ref string);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_BUILDING_H_
