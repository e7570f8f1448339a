// An OS thread that is attached to the VM.

#ifndef TENON_VM_CORE_THREAD_H_
#define TENON_VM_CORE_THREAD_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/units.h"
#include "heap/mutator_state.h"
#include "vm/core/rarely_called.h"
#include "vm/core/thread_accounts.h"
#include "vm/memory/ref.h"
#include "vm/memory/root.h"

namespace tenon::vm {

class Local;
struct Mount;

// Every lock that a thread holds, oldest first. See docs/execution.md.
struct LockStack {
  struct Entry {
    Ref object;
    uint32_t recursive;  // 0 in the entry that set the object's lock bit.
  };

  void Push(Entry entry) {
    if (top == end) Grow();
    *top++ = entry;
  }
  void Grow();

  Entry* top = nullptr;  // The first free entry.
  Entry* end = nullptr;
  Entry* bottom = nullptr;
};

// What a layer above the core keeps for each thread: JNI's environment and
// local references. The thread deletes it when it detaches.
class ThreadExtension {
 public:
  virtual ~ThreadExtension() = default;
  virtual void VisitRoots(RootVisitor visit) = 0;
};

// A thread's part in stops and errands, which safepoints.cc explains.
struct Attendance {
  static constexpr uint32_t kAside = UINT32_MAX;

  std::atomic<bool> is_alerted = true;
  uint32_t place = kAside;  // Among the threads that a stop visits.
  std::atomic<uint32_t> errands_done = 0;
  Mutex errand_mutex;
  // An errand may set it, to spare the next one the same work: it is cleared
  // before the thread runs on. Closing a shared arena is its one user.
  bool is_stack_examined = false;
};

// Generated code reads the fields, so they are public. Only the thread itself
// touches them, unless they are atomic or the world is stopped.
struct Thread {
  // A running thread may touch the heap, and must poll. A safe one does
  // neither.
  enum class State : uint8_t { kSafe, kRunning };

  // Which of its instructions a debugger sees. See vm/interpreter/watching.h.
  enum class Watch : uint8_t { kNone, kReturns, kEverything };

  // The stack below the limit, for C++, native libraries and signal handlers.
  static constexpr Bytes kStackSlack = KiB(96);
  // 255 argument slots, and an appendix.
  static constexpr size_t kMaxArgumentSlots = 256;

  // Null if this OS thread is not attached.
  static Thread* Current();

  // Attaching has two steps so that a parent can make a Thread for its child.
  // From Create on it is in the list, safe, and its roots are visited; the
  // caller must be running or else not attached. AttachToThisStack leaves it
  // running. Destroy is called by the thread itself, while running, or by its
  // creator if it never started.
  static Thread* Create();
  void AttachToThisStack();
  void Destroy();

  bool has_exception() const { return static_cast<bool>(exception); }
  Ref TakeException() { return std::exchange(exception, nullptr); }

  // Stops here if the world is being stopped, and does any errand that is due.
  void Poll() {
    if (stack_limit.load(std::memory_order_relaxed) == kStopLimit) Answer();
  }
  TENON_RARELY_CALLED void Answer();
  // Prefer SafeScope.
  void BecomeSafe() {
    state.store(State::kSafe, std::memory_order_release);
    if (attendance.is_alerted.load(std::memory_order_relaxed)) AnnounceSafety();
  }
  void BecomeRunning() {
    state = State::kRunning;
    if (attendance.is_alerted) [[unlikely]] {
      Answer();
    }
  }
  TENON_RARELY_CALLED static void AnnounceSafety();

  // A part of VisitThreadRoots.
  void VisitRootsOutsideFrames(RootVisitor visit);

  // Above every stack, so that the next poll fails.
  static constexpr uintptr_t kStopLimit = UINTPTR_MAX;

  heap::MutatorState mutator;

  std::atomic<uintptr_t> stack_limit = 0;  // overflow_limit or kStopLimit.
  Address code_base;
  Class** class_table = nullptr;
  Address heap_base;
  Address exit_frame;  // Null if there are no Java frames. See frame.h.
  LockStack locks;

  // Roots. They need no barrier, as a stack needs none.
  Ref exception;
  Ref current;  // The java.lang.Thread that Thread.currentThread() returns.
  Ref carrier;  // The platform thread's; null in a thread of the VM's own.
  Ref scoped_value_cache;
  Ref awaited;  // The object whose lock or notification it is waiting for.
  Local* locals = nullptr;
  Mount* mount = nullptr;  // The innermost continuation that it is running.

  std::atomic<State> state = State::kSafe;
  uint32_t hash_state = 0;  // Seeded at the first identity hash.
  Address overflow_limit;
  Address stack_high;
  Parker parker;          // For LockSupport.park.
  Parker monitor_parker;  // For locks, Object.wait and Thread.sleep.
  ThreadExtension* extension = nullptr;
  void* compiler_state = nullptr;  // The compiler's own.
  Thread* next = nullptr;
  Thread* previous = nullptr;
  Attendance attendance;
  std::atomic<int32_t> os_id = 0;  // 0 until it has an OS thread.
  void* signal_stack = nullptr;    // Null if it had one already.
  ThreadAccounts accounts;

  // Outgoing argument slots. Those that travel in registers are scratch here.
  std::array<Slot, kMaxArgumentSlots> arguments;

  // These three change only at a safepoint of the thread.
  const void* const* dispatch_table = nullptr;  // The interpreter's.
  // It calls this once, as soon as it runs on and has no NoPauseScope.
  std::atomic<void (*)(Thread&)> detour = nullptr;
  Watch watch = Watch::kNone;

  bool is_agent = false;  // A native agent's, which Java does not list.
};

// Lets the world stop without this thread, which must keep off the heap. For
// anything that blocks. Never end one while holding a Mutex that a running
// thread may wait for.
class SafeScope {
 public:
  explicit SafeScope(Thread& thread) : thread_(thread) { thread_.BecomeSafe(); }
  SafeScope(const SafeScope&) = delete;
  SafeScope& operator=(const SafeScope&) = delete;
  ~SafeScope() { thread_.BecomeRunning(); }

 private:
  Thread& thread_;
};

// While it lives, only this thread can stop the world or send errands. Making
// one is a safepoint, as another thread may be first. It may be nested.
class NoPauseScope {
 public:
  // For any OS thread: running, safe or not attached.
  NoPauseScope();
  explicit NoPauseScope(Thread& /*current*/) : NoPauseScope() {}
  NoPauseScope(const NoPauseScope&) = delete;
  NoPauseScope& operator=(const NoPauseScope&) = delete;
  ~NoPauseScope();
};

// While it lives, every other thread is safe and stays so, and none is created
// or destroyed. Making one is a safepoint, as another thread may be first. It
// may be nested. The `reason` is a literal word, for -Xlog:safepoint.
class StoppedWorld {
 public:
  // Threads spin through a brief stop, which is over sooner than they wake.
  // One that is never to end is logged as it begins.
  enum class Length : uint8_t { kAny = 1, kBrief, kForGood };

  // For any OS thread: running, safe or not attached.
  StoppedWorld(Length length, const char* reason);
  StoppedWorld(Thread& /*current*/, const char* reason)
      : StoppedWorld(Length::kAny, reason) {}
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();

 private:
  NoPauseScope exclusive_;
  bool nested_;
};

// The caller has stopped the world, or else is running and reaches no safepoint
// in `visit`; then the other threads may be running, but none goes away.
void ForEachThread(FunctionRef<void(Thread&)> visit);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_THREAD_H_
