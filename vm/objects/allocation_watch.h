// For an agent that is shown new objects.

#ifndef TENON_VM_OBJECTS_ALLOCATION_WATCH_H_
#define TENON_VM_OBJECTS_ALLOCATION_WATCH_H_

#include <atomic>

#include "vm/core/handle.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// It is told of objects that did not fit in the thread's buffer. It may run
// Java, and leaves no exception.
inline constinit std::atomic<void (*)(Thread&, Handle)> allocation_watcher =
    nullptr;
// Whenever a buffer may have grown, this may shorten it. It reaches no
// safepoint.
inline constinit std::atomic<void (*)(Thread&)> buffer_trimmer = nullptr;

// The object is complete, or null. Returns it again, as it may have moved.
inline Ref ReportSlowAllocation(Thread& thread, Ref object) {
  const auto watcher = allocation_watcher.load(std::memory_order_relaxed);
  if (watcher == nullptr || !object) return object;
  const Local held(thread, object);
  watcher(thread, held);
  return *held;
}

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_ALLOCATION_WATCH_H_
