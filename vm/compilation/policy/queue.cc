#include "vm/compilation/policy/queue.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/policy/refolding.h"
#include "vm/compilation/policy/task.h"
#include "vm/compilation/reuse/profiles.h"
#include "vm/compilation/view/runtime_view.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {
namespace {

// Inlining recurses.
constexpr Bytes kStackNeeded = KiB(192);
constexpr Bytes kStackSize = MiB(1);
// The few methods that get hot in any start do not repay the making of a
// thread. One that stays hot asks again.
constexpr uint32_t kRequestsToIgnore = 128;

// Compilations and pauses exclude each other, and pauses go first.
class Gate {
 public:
  void BeginCompilation() {
    MutexLock lock(mutex_);
    while (pauses_ > 0) changed_.Wait(mutex_);
    ++compilations_;
  }
  void BeginPause() {
    MutexLock lock(mutex_);
    ++pauses_;
    while (compilations_ > 0) changed_.Wait(mutex_);
  }
  void EndCompilation() { Leave(compilations_); }
  void EndPause() { Leave(pauses_); }

 private:
  void Leave(int& count) {
    MutexLock lock(mutex_);
    --count;
    changed_.NotifyAll();
  }

  Mutex mutex_;
  ConditionVariable changed_;
  int compilations_ = 0;
  int pauses_ = 0;
};

constinit Gate gate;

class Queue {
 public:
  // Null if the system refuses a thread.
  static Queue* Start() {
    auto* queue = new Queue;
    OsThread os_thread;
    if (!os_thread.Start("tenon-compiler", Serve, queue, kStackSize)) {
      delete queue;
      return nullptr;
    }
    os_thread.Detach();
    return queue;
  }

  void Add(const Task& task) {
    MutexLock lock(mutex_);
    if (task == current_) return;
    const auto waiting = std::ranges::find(entries_, task, &Entry::task);
    if (waiting != entries_.end()) {
      waiting->heat += 1;
      return;
    }
    entries_.push_back({task, 1, GroupPin(*task.code->method->holder->group)});
    has_work_.NotifyOne();
  }

  void ForEach(FunctionRef<void(const Task&)> visit) {
    MutexLock lock(mutex_);
    for (const Entry& entry : entries_) visit(entry.task);
    if (current_) visit(*current_);
  }

  void Wake() {
    MutexLock lock(mutex_);
    is_woken_ = true;
    has_work_.NotifyOne();
  }

 private:
  struct Entry {
    Task task;
    double heat;
    GroupPin pin;
  };

  // Tasks cool with each compilation, so that what is hot now comes before what
  // was hot once.
  static constexpr double kCooling = 0.98;

  static void Serve(void* self) {
    Thread& thread = *Thread::Create();
    thread.AttachToThisStack();
    while (true) static_cast<Queue*>(self)->ServeOne(thread);
  }

  void ServeOne(Thread& thread) {
    SweepCode(thread);
    if (IsEmpty()) {
      if (const std::optional<Task> task = NextToRefold(thread)) Add(*task);
    }
    RuntimeView view(thread, RestoreProfileIfDue);
    std::optional<Entry> entry;  // Its pin is let go by a running thread.
    const SafeScope safe(thread);
    entry = Take();
    if (!entry) return;
    gate.BeginCompilation();
    const int64_t start = MonotonicNanoseconds();
    Perform(entry->task, thread, view);
    if (entry->task.is_refolding) {
      OnRefolded(entry->task, MonotonicNanoseconds() - start);
    }
    gate.EndCompilation();
  }

  // Between two tasks.
  bool IsEmpty() {
    MutexLock lock(mutex_);
    current_.reset();
    return entries_.empty();
  }

  // Nothing, if it was woken for no task or it is time to refold.
  std::optional<Entry> Take() {
    MutexLock lock(mutex_);
    while (entries_.empty()) {
      const Deadline deadline = TimeToRefold();
      if (std::exchange(is_woken_, false) || deadline.HasPassed()) {
        return std::nullopt;
      }
      has_work_.Wait(mutex_, deadline);
    }
    const auto hottest = std::ranges::max_element(entries_, {}, &Entry::heat);
    Entry taken = std::move(*hottest);
    entries_.erase(hottest);
    for (Entry& entry : entries_) entry.heat *= kCooling;
    current_ = taken.task;
    return taken;
  }

  Mutex mutex_;
  ConditionVariable has_work_;
  std::vector<Entry> entries_;
  std::optional<Task> current_;
  bool is_woken_ = false;
};

constinit std::atomic<Queue*> started_queue = nullptr;
constinit std::atomic<uint32_t> early_requests = 0;

Queue* StartedQueue() {
  static Queue* const queue = started_queue = Queue::Start();
  return queue;
}

}  // namespace

void Submit(Thread& thread, const Task& task) {
  if (options().background) {
    if (started_queue == nullptr && ++early_requests <= kRequestsToIgnore) {
      return;
    }
    if (Queue* queue = StartedQueue()) return queue->Add(task);
  }
  if (Address(__builtin_frame_address(0)) <
      thread.overflow_limit + kStackNeeded) {
    return;
  }
  RuntimeView view(thread, RestoreProfileIfDue);
  Perform(task, thread, view);
}

bool HasProvedBusy() {
  return !options().background || early_requests >= kRequestsToIgnore;
}

void ForEachTask(FunctionRef<void(const Task&)> visit) {
  if (Queue* queue = started_queue) queue->ForEach(visit);
}

CompilerPause::CompilerPause(Thread& thread) {
  const SafeScope safe(thread);
  gate.BeginPause();
}

CompilerPause::~CompilerPause() { gate.EndPause(); }

void WakeCompilerThread() {
  if (Queue* queue = started_queue) queue->Wake();
}

void StartOrWakeCompilerThread() {
  if (Queue* queue = StartedQueue()) queue->Wake();
}

}  // namespace tenon::vm::compiler
