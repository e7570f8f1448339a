// Stack traces as Java sees them.

#ifndef TENON_VM_NATIVES_STACK_TRACE_H_
#define TENON_VM_NATIVES_STACK_TRACE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "vm/core/frame.h"
#include "vm/core/handle.h"

namespace tenon::vm {

inline constexpr size_t kMaxStackTraceDepth = 1024;

// The activations that a stack trace shows, newest first. `target` is the
// current thread or a stopped one. Reaches no safepoint.
std::vector<JavaFrame> VisibleFrames(Thread& target);

// A StackTraceElement[] of exactly these frames. Returns null if it throws.
Ref NewStackTrace(Thread& thread, std::span<const JavaFrame> frames);

// Makes a blank StackTraceElement describe `frame`. Returns false if it throws.
bool FillStackTraceElement(Thread& thread, Handle element, JavaFrame frame);

// Where the exception was made. Nothing if it has no trace, or if that frame is
// hidden. Reaches no safepoint.
std::optional<JavaFrame> OriginOf(Ref throwable);

// Whether the method only passes a call on, for reflection or for a method
// handle, so that it never counts as anyone's caller.
bool IsCallForwarder(const Method* method);

}  // namespace tenon::vm

#endif  // TENON_VM_NATIVES_STACK_TRACE_H_
