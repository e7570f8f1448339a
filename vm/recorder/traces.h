// Stack traces as a recording has them. Nothing here reaches a safepoint.

#ifndef TENON_VM_RECORDER_TRACES_H_
#define TENON_VM_RECORDER_TRACES_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "vm/core/thread.h"
#include "vm/sampling/interrupted_stack.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::recorder {

// Its methods last until the next safepoint of the thread that made it.
struct Trace {
  std::vector<sampling::SampledFrame> frames;  // The newest first.
  bool is_truncated = false;
};

// The most frames in one.
constinit inline std::atomic<size_t> trace_depth = 64;

// Appends the activations that are left, as far as there is room.
void Extend(Trace& trace, JavaFrames& frames);

// A method to leave out at the top of a trace; or with no name, all of a class.
struct FilteredMethod {
  std::string holder;
  std::string name;
};
int64_t AddFilter(std::vector<FilteredMethod> methods);
void RemoveFilter(int64_t filter);
inline constexpr int64_t kNoFilter = -1;

// Of the platform or virtual thread that is current there, without the newest
// `skipped` activations and then those that the filter names.
Trace TraceOf(Thread& thread, int skipped = 0, int64_t filter = kNoFilter);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_TRACES_H_
