// The checks of one call of a JNI function. Most follow from the C++ types of
// its parameters, which jni.h keeps apart; its Rule has the rest.

#ifndef TENON_VM_JNI_CHECKED_CALL_H_
#define TENON_VM_JNI_CHECKED_CALL_H_

#include <jni.h>

#include <cstdint>
#include <span>

#include "vm/core/metadata.h"

namespace tenon::vm::jni {

struct Rule {
  enum Trait : uint16_t {
    kNone = 0,
    kAllowsException = 1 << 0,  // One may be pending.
    kLooksForException = 1 << 1,
    kNeedsObject = 1 << 2,    // Its first jobject is not null.
    kTakesAnyClass = 1 << 3,  // It throws if its jclass is none.
    kStatic = 1 << 4,
    kCallsMethod = 1 << 5,  // So its result does not tell of an exception.
    kEntersCritical = 1 << 6,
    kLeavesCritical = 1 << 7,
    kLendsCopy = 1 << 8,
    kTakesCopyBack = 1 << 9,
    kDeletesLocal = 1 << 10,
    kDeletesGlobal = 1 << 11,
    kDeletesWeak = 1 << 12,
    kThrowsClass = 1 << 13,
    kTakesAnyReference = 1 << 14,
  };

  bool Has(uint16_t any_of_traits) const {
    return (traits & any_of_traits) != 0;
  }

  const char* name = nullptr;
  uint16_t traits = kNone;
  // Of the field, the array's elements or the copy's, if the function has one.
  BasicType type = BasicType::kVoid;
};

struct Argument {
  enum class Kind : uint8_t {
    kOther,
    kObject,
    kClass,
    kString,
    kThrowable,
    kArray,
    kField,
    kMethod,
    kValues,  // A method's arguments, in either of their forms.
    kList,
  };

  Kind kind;
  uintptr_t bits;
};

// The thread is in native code. `arguments` are those after `env`.
void CheckBefore(JNIEnv* env, const Rule& rule,
                 std::span<const Argument> arguments);
// Returns the result, or what takes its place.
uintptr_t CheckAfter(JNIEnv* env, const Rule& rule,
                     std::span<const Argument> arguments, uintptr_t result);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_CHECKED_CALL_H_
