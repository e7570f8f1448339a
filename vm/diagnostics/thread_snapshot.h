// What threads were doing at one moment: their stacks, the locks that they held
// and those that they waited for. Taking it needs no room in the heap.

#ifndef TENON_VM_DIAGNOSTICS_THREAD_SNAPSHOT_H_
#define TENON_VM_DIAGNOSTICS_THREAD_SNAPSHOT_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "vm/core/handle.h"
#include "vm/core/thread.h"
#include "vm/locks/thread_status.h"
#include "vm/objects/stack_trace.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {

struct ThreadSnapshot {
  struct Monitor {
    Handle object;
    int32_t depth;  // Of the frame that took it, or -1 if native code did.
  };

  bool is_parked() const {
    return status == ThreadStatus::kParked ||
           status == ThreadStatus::kTimedParked;
  }

  Handle java_thread = nullptr;
  Handle carrier = nullptr;  // Of a virtual thread that is mounted.
  int64_t id = 0;
  int32_t os_id = 0;
  ThreadStatus status = ThreadStatus::kNew;
  bool is_in_native_code = false;
  ThreadAccounts accounts = {};
  // What it is blocked on, waits on or is parked for, and the thread that has
  // that locked. Either may be null.
  Handle blocker = nullptr;
  Handle blocker_owner = nullptr;
  HeldFrames frames = {};  // Newest first, as are the monitors.
  std::vector<Monitor> monitors = {};
  std::vector<Handle> synchronizers = {};
};

// It keeps alive all that the snapshots refer to, their methods' classes too.
class ThreadSnapshots {
 public:
  struct Wanted {
    std::span<const int64_t> ids = {};  // Empty for all platform threads.
    size_t depth = kMaxStackTraceDepth;
    bool synchronizers = false;  // Finding them takes a walk of the heap.
    bool hidden_frames = true;
  };
  using Cycle = std::vector<const ThreadSnapshot*>;

  // It stops the world, unless one thread has all the answers.
  ThreadSnapshots(Thread& thread, const Wanted& wanted);
  // Of one thread, which may be virtual, without its hidden frames. It stops
  // only that thread, or its carrier. But nothing less than a stop of the world
  // keeps an unmounted thread where it is.
  enum class IfUnmounted : uint8_t { kOmit, kStopWorld };
  ThreadSnapshots(Thread& thread, Ref java_thread, IfUnmounted if_unmounted);
  ThreadSnapshots(const ThreadSnapshots&) = delete;
  ThreadSnapshots& operator=(const ThreadSnapshots&) = delete;
  ~ThreadSnapshots();

  // Oldest first.
  const std::deque<ThreadSnapshot>& all() const { return snapshots_; }
  // Null if that thread was not alive.
  const ThreadSnapshot* Find(int64_t id) const;

  // In a cycle, each thread waits for a lock that the next one holds.
  std::vector<Cycle> Deadlocks(bool with_synchronizers) const;

 private:
  // Where a Java thread's state is to be read from.
  struct Source {
    Ref java_thread;
    ThreadStatus status;
    Ref awaited;
    JavaFrames frames;
    std::span<const LockStack::Entry> locks;
  };

  Handle Keep(Ref object);
  void AddByErrand(int64_t id, const Wanted& wanted);
  void AddPlatformThread(Thread& each, const Wanted& wanted);
  void AddIfMountedOn(Thread& carrier, Ref java_thread, const Wanted& wanted);
  void AddUnmounted(Ref java_thread, const Wanted& wanted);
  ThreadSnapshot& Add(const Source& source, const Wanted& wanted);
  void AddStack(Source source, const Wanted& wanted, ThreadSnapshot& snapshot);
  void AddMonitorOwners();
  void AddSynchronizers();

  Thread& thread_;
  std::deque<Local> kept_;
  std::deque<ThreadSnapshot> snapshots_;
  std::unordered_map<int64_t, ThreadSnapshot*> by_id_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_DIAGNOSTICS_THREAD_SNAPSHOT_H_
