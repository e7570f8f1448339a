// The list of threads, and stopping them.
//
// A thread that becomes running stores its state and then reads `stopping`; a
// stopper stores `stopping` and then reads the states. Both are sequentially
// consistent, so one of them sees the other: the thread backs off, or the
// stopper waits for its next poll.

#include "vm/core/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "base/check.h"
#include "base/os_thread.h"
#include "vm/compiler/compiler.h"
#include "vm/core/exceptions.h"
#include "vm/core/frame.h"
#include "vm/core/handle.h"
#include "vm/core/monitors.h"
#include "vm/core/stubs.h"
#include "vm/memory/memory.h"

namespace tenon::vm {
namespace {

constinit thread_local Thread* current_thread = nullptr;

// Held for the whole of a stop.
constinit Mutex world_mutex;
constinit std::atomic<Thread*> stopper = nullptr;
constinit std::atomic<bool> world_is_stopped = false;
constinit std::atomic<uint32_t> stopping = 0;
constinit std::atomic<uint32_t> arrivals = 0;

// Guards the list, and changes to `stopping` and to the stack limits.
constinit Mutex list_mutex;
constinit Thread* first_thread = nullptr;
constinit uint32_t threads_created = 0;

// A thread that becomes safe does not fence, so its signal can be missed.
constexpr int64_t kRecheckNanoseconds = 100'000;
constexpr int kSpinsBeforeSleeping = 200;

void SignalArrival() {
  ++arrivals;
  FutexWake(arrivals);
}

void UpdateStackLimit(Thread& thread) TENON_REQUIRES(list_mutex) {
  thread.stack_limit =
      stopping != 0 ? Thread::kStopLimit : thread.overflow_limit.value();
}

void SetStopping(bool value) {
  MutexLock lock(list_mutex);
  stopping = value ? 1 : 0;
  for (Thread* thread = first_thread; thread != nullptr;
       thread = thread->next) {
    UpdateStackLimit(*thread);
  }
}

bool AreOthersSafe(const Thread& self) {
  bool safe = true;
  ForEachThread([&](const Thread& thread) {
    safe &= &thread == &self || thread.state == Thread::State::kSafe;
  });
  return safe;
}

void AwaitOthers(const Thread& self) {
  for (int round = 0;; ++round) {
    const uint32_t seen = arrivals;
    if (AreOthersSafe(self)) return;
    if (round < kSpinsBeforeSleeping) {
      SpinPause();
    } else {
      FutexWait(arrivals, seen, Deadline::After(kRecheckNanoseconds));
    }
  }
}

void Enlist(Thread& thread) {
  memory::Attach(thread);
  MutexLock lock(list_mutex);
  thread.hash_state = ++threads_created * 0x9e3779b9U | 1;
  thread.next = std::exchange(first_thread, &thread);
}

}  // namespace

Thread* Thread::Current() { return current_thread; }

Thread* Thread::Create() {
  auto* thread = new Thread;
  thread->code_base = Address(tenon_interpreter_entry);
  thread->class_table = vm::class_table;
  thread->heap_base = vm::heap_base;
  if (current_thread != nullptr) {
    Enlist(*thread);
  } else {
    MutexLock no_stop(world_mutex);
    Enlist(*thread);
  }
  return thread;
}

void Thread::AttachToThisStack() {
  current_thread = this;
  os_id = static_cast<int32_t>(syscall(SYS_gettid));
  const OsThread::Stack stack = OsThread::CurrentStack();
  stack_high = stack.high;
  {
    MutexLock lock(list_mutex);
    overflow_limit = stack.low + kStackSlack;
    UpdateStackLimit(*this);
  }
  BecomeRunning();
}

void Thread::Destroy() {
  UnlockNewest(*this, locks.top - locks.bottom);
  compiler::OnThreadDestroyed(*this);
  memory::Detach(*this);
  {
    MutexLock lock(list_mutex);
    Thread** link = &first_thread;
    while (*link != this) link = &(*link)->next;
    *link = next;
  }
  if (stopping != 0) SignalArrival();
  if (current_thread == this) current_thread = nullptr;
  delete extension;
  std::free(locks.bottom);
  delete this;
}

void Thread::BecomeSafe() {
  state.store(State::kSafe, std::memory_order_release);
  if (stopping.load(std::memory_order_relaxed) != 0) SignalArrival();
}

void Thread::BecomeRunning() {
  state = State::kRunning;
  while (stopping != 0 && stopper != this) {
    BecomeSafe();
    FutexWait(stopping, 1);
    state = State::kRunning;
  }
}

bool Thread::CheckStack() {
  if (Address(__builtin_frame_address(0)) > overflow_limit) return true;
  return ThrowStackOverflow(*this);
}

void Thread::VisitRoots(RootVisitor visit) {
  for (Ref* root :
       {&exception, &current, &carrier, &scoped_value_cache, &awaited}) {
    visit(root);
  }
  for (Local* local = locals; local != nullptr; local = local->previous_) {
    visit(&local->value_);
  }
  for (LockStack::Entry* entry = locks.bottom; entry != locks.top; ++entry) {
    visit(&entry->object);
  }
  if (extension != nullptr) extension->VisitRoots(visit);
  for (Frame frame = Frame::Top(*this); frame; frame = frame.Caller()) {
    frame.VisitRoots(*this, visit);
  }
}

StoppedWorld::StoppedWorld(Thread& thread) TENON_NO_LOCK_ANALYSIS
    : nested_(stopper == &thread) {
  if (nested_) return;
  if (!world_mutex.TryLock()) {
    SafeScope safe(thread);
    world_mutex.Lock();
  }
  stopper = &thread;
  SetStopping(true);
  AwaitOthers(thread);
  world_is_stopped = true;
}

StoppedWorld::~StoppedWorld() TENON_NO_LOCK_ANALYSIS {
  if (nested_) return;
  world_is_stopped = false;
  SetStopping(false);
  stopper = nullptr;
  FutexWake(stopping);
  world_mutex.Unlock();
}

void ForEachThread(FunctionRef<void(Thread&)> visit) {
  const auto visit_all = [visit] {
    for (Thread* thread = first_thread; thread != nullptr;
         thread = thread->next) {
      visit(*thread);
    }
  };
  if (world_is_stopped) return visit_all();
  MutexLock lock(list_mutex);
  visit_all();
}

}  // namespace tenon::vm
