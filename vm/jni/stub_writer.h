// The x86-64 code of call_stubs.h.

#ifndef TENON_VM_JNI_STUB_WRITER_H_
#define TENON_VM_JNI_STUB_WRITER_H_

#include <cstdint>
#include <span>

#include "base/units.h"
#include "vm/jni/call_stubs.h"

namespace tenon::vm::jni {

// Enough for 255 references.
inline constexpr Bytes kLargestStub = KiB(20);

// The stub will run where it is written, within 2 GB of the VM's own code.
// Returns its size. safepoints.cc says when the return from C needs a fence.
Bytes WriteStub(const CallShape& shape, bool needs_fence,
                std::span<uint8_t> room);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_STUB_WRITER_H_
