// The part of stub_writer.h for upcalls.

#ifndef TENON_VM_JNI_UPCALL_WRITER_H_
#define TENON_VM_JNI_UPCALL_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/units.h"
#include "vm/core/thread.h"
#include "vm/jni/call_stubs.h"

namespace tenon::vm::jni {

// For two vector registers.
inline constexpr size_t kResultBufferSize = 32;

Bytes WriteUpcallStub(const CallShape& shape, bool needs_fence,
                      std::span<uint8_t> room);

// Java ends the VM for what an upcall's target throws. This is for what is
// thrown before or after it.
[[noreturn]] void DieOfExceptionInUpcall(Thread& thread);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_UPCALL_WRITER_H_
