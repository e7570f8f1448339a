// Where Java says that a value travels, in the terms of vm/jni/c_call.h.

#ifndef TENON_VM_FOREIGN_PLACES_H_
#define TENON_VM_FOREIGN_PLACES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "vm/core/handle.h"

namespace tenon::vm::foreign {

struct Place {
  enum class Kind : uint8_t {
    kWord,
    kTarget,        // The function to call.
    kResultBuffer,  // For a result in two registers.
    kErrnoBuffer,
    kUnused,  // The count of vector registers; an offset into a heap segment.
  };

  Kind kind = Kind::kUnused;
  size_t word = 0;
};

// From a jdk.internal.foreign.abi.VMStorage, which may be null.
Place PlaceOfArgument(Ref storage);

// Whether each register of a result is a vector register, from a VMStorage[].
// Of each kind, the result takes the first and then the second.
std::vector<bool> KindsOfResult(Ref storages);

// Of a MethodType. Empty if it throws.
std::string DescriptorOf(Thread& thread, Handle method_type);

}  // namespace tenon::vm::foreign

#endif  // TENON_VM_FOREIGN_PLACES_H_
