// SampledObjectAlloc and VMObjectAlloc.

#ifndef TENON_VM_JVMTI_ALLOCATIONS_H_
#define TENON_VM_JVMTI_ALLOCATIONS_H_

#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// Either event has been enabled. `thread` is null if no Java has run; otherwise
// it is a safepoint.
void WatchAllocations(Thread* thread);

// The mean number of bytes between a thread's samples; 0 takes every object.
void SetSamplingInterval(Thread* thread, int32_t bytes);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_ALLOCATIONS_H_
