// A jmethodID is a Method's address. If its class can be unloaded, the top bits
// have a stamp of its name, so that the ID is not taken for that of another
// method which comes to lie there.

#ifndef TENON_VM_JNI_METHOD_IDS_H_
#define TENON_VM_JNI_METHOD_IDS_H_

#include <jni.h>

#include <cstdint>

#include "vm/core/metadata.h"

namespace tenon::vm::jni {

inline constexpr int kStampShift = 48;

// Both are safe in a signal handler.
inline jmethodID IdOf(const Method* method) {
  uintptr_t bits = reinterpret_cast<uintptr_t>(method);
  if (method != nullptr && method->holder->shape.is_unloadable) {
    bits |= uintptr_t{method->hash() ^ method->holder->name->hash()}
            << kStampShift;
  }
  return reinterpret_cast<jmethodID>(bits);
}

// Unchecked.
inline Method* MethodOf(jmethodID id) {
  constexpr uintptr_t kAddressBits = (uintptr_t{1} << kStampShift) - 1;
  return reinterpret_cast<Method*>(reinterpret_cast<uintptr_t>(id) &
                                   kAddressBits);
}

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_METHOD_IDS_H_
