#include "vm/diagnostics/snapshot_natives.h"

#include <cstdint>
#include <vector>

#include "vm/diagnostics/thread_snapshot.h"
#include "vm/objects/building.h"
#include "vm/objects/known.h"
#include "vm/objects/stack_trace.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

constinit KnownClass stack_trace_class("[Ljava/lang/StackTraceElement;");

// Null for a thread that is not alive.
Ref TraceOf(Thread& thread, const ThreadSnapshot* snapshot) {
  return snapshot != nullptr ? NewStackTrace(thread, snapshot->frames)
                             : nullptr;
}

Ref GetStackTrace(Thread& thread, Ref java_thread) {
  const int64_t id = IdOfThread(java_thread);
  // Java reads the stack of an unmounted thread itself, and tries again at
  // null.
  const ThreadSnapshots snapshots(thread, java_thread,
                                  ThreadSnapshots::IfUnmounted::kOmit);
  return TraceOf(thread, snapshots.Find(id));
}

Ref DumpThreads(Thread& thread, Ref java_threads) {
  std::vector<int64_t> ids(java_threads.length());
  for (int32_t i = 0; i < java_threads.length(); ++i) {
    ids[i] = IdOfThread(ElementAt(java_threads, i));
  }
  const ThreadSnapshots snapshots(thread, {.ids = ids, .depth = SIZE_MAX});
  return NewFilledArray(thread, stack_trace_class, ids.size(), [&](size_t i) {
    return TraceOf(thread, snapshots.Find(ids[i]));
  });
}

constexpr NativeEntry kThreadMethods[] = {
    {"dumpThreads", kNative<DumpThreads>},
    {"getStackTrace0", kNative<GetStackTrace>},
};
constexpr NativeClass kClasses[] = {{"java/lang/Thread", kThreadMethods}};

}  // namespace

std::span<const NativeClass> ThreadSnapshotNatives() { return kClasses; }

}  // namespace tenon::vm
