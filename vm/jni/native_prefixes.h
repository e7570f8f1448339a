// A transformer may put a prefix before a native method's name, and give the
// old name to a wrapper. Each that does so puts its prefix before the name that
// the one before it left.

#ifndef TENON_VM_JNI_NATIVE_PREFIXES_H_
#define TENON_VM_JNI_NATIVE_PREFIXES_H_

#include <string>
#include <vector>

#include "vm/core/metadata.h"

namespace tenon::vm::jni {

// In the order in which their transformers see a class.
void SetNativePrefixes(std::vector<std::string> in_order);

// Each of these finds one method from the other, or returns null.
const Method* WrapperOf(const Method* native);
Method* NativeWrappedBy(const Method* wrapper);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_NATIVE_PREFIXES_H_
