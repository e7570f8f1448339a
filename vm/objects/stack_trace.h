// Stack traces as Java sees them.

#ifndef TENON_VM_OBJECTS_STACK_TRACE_H_
#define TENON_VM_OBJECTS_STACK_TRACE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "vm/core/class_group.h"
#include "vm/core/frame.h"
#include "vm/core/handle.h"
#include "vm/objects/backtrace.h"

namespace tenon::vm {

inline constexpr size_t kMaxStackTraceDepth = 1024;

// Activations whose classes stay loaded after their thread has moved on. Only a
// running thread may make or destroy these.
class HeldFrames {
 public:
  void Add(JavaFrame frame);

  auto begin() const { return frames_.begin(); }
  auto end() const { return frames_.end(); }
  size_t size() const { return frames_.size(); }

 private:
  std::vector<JavaFrame> frames_;
  std::vector<GroupPin> pins_;
  FramesPin versions_pin_;
};

// Throwable.fillInStackTrace. It runs no Java code, and if the heap is full it
// leaves the trace empty and throws nothing.
void FillInStackTrace(Thread& thread, Handle throwable);

// Turns a backtrace that keeps classes loaded into stack trace elements that do
// not. If they cannot be made, it drops the trace and throws nothing.
void DetachStackTrace(Thread& thread, Handle throwable);

// A StackTraceElement[] of exactly these frames. Returns null if it throws.
Ref NewStackTrace(Thread& thread, std::span<const JavaFrame> frames);

// Makes a blank StackTraceElement describe `frame`. Returns false if it throws.
bool FillStackTraceElement(Thread& thread, Handle element, JavaFrame frame);

// The same for the first `depth` frames of a Throwable's backtrace.
void FillStackTraceElements(Thread& thread, Handle elements, Handle trace,
                            int32_t depth);

// Where the exception was made. Nothing if it has no trace, or if that frame is
// hidden. Reaches no safepoint.
std::optional<JavaFrame> OriginOf(Ref throwable);

// Whether the method only passes a call on, for reflection or for a method
// handle, so that it never counts as anyone's caller.
bool IsCallForwarder(const Method* method);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_STACK_TRACE_H_
