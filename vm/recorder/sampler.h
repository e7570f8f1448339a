// The thread that samples others.
//
// It signals threads that are running Java, and each handler walks its own
// stack from the very instruction that was interrupted. The sampler is running
// until it has recorded the answers, so no class that they name can be
// unloaded. A thread in a native method is safe, and is walked by an errand.

#ifndef TENON_VM_RECORDER_SAMPLER_H_
#define TENON_VM_RECORDER_SAMPLER_H_

#include <cstdint>

#include "vm/recorder/kinds.h"

namespace tenon::vm::recorder {

// Of kExecutionSample or kNativeMethodSample. 0 disables it.
void SetSamplingPeriod(Kind kind, int64_t milliseconds);

// The thread also steers the sampling of allocation, so this is for when that
// has been enabled.
void WakeSampler();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_SAMPLER_H_
