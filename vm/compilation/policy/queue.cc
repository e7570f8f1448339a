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
#include "vm/compilation/policy/refinement.h"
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

int64_t MostThreads() {
  constexpr int kProcessorsForEach = 3;
  constexpr int kMostByDefault = 12;
  return options().threads > 0
             ? options().threads
             : std::clamp(AvailableProcessors() / kProcessorsForEach, 1,
                          kMostByDefault);
}

// The first thread also sweeps and refines. Another is started whenever there
// is a backlog for each of those that there are.
class Queue {
 public:
  // Null if the system refuses a thread.
  static Queue* Start() {
    auto* queue = new Queue;
    if (queue->StartThread(ServeAsFirst)) return queue;
    delete queue;
    return nullptr;
  }

  void Add(const Task& task) {
    MutexLock lock(mutex_);
    if (std::ranges::count(taken_, task) != 0) return;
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
    for (const Task& task : taken_) visit(task);
  }

  void Wake() {
    MutexLock lock(mutex_);
    is_woken_ = true;
    has_work_.NotifyAll();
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
  static constexpr int64_t kBacklog = 16;

  bool StartThread(void (*serve)(void*)) {
    OsThread os_thread;
    if (!os_thread.Start("tenon-compiler", serve, this, kStackSize)) {
      return false;
    }
    os_thread.Detach();
    return true;
  }

  static Thread& Attach() {
    Thread& thread = *Thread::Create();
    thread.AttachToThisStack();
    return thread;
  }

  static void ServeAsFirst(void* self) {
    Queue& queue = *static_cast<Queue*>(self);
    Thread& thread = Attach();
    for (int64_t threads = 1, most = MostThreads();;) {
      SweepCode(thread);
      const int64_t waiting = queue.Length();
      if (threads < most && waiting >= kBacklog * threads) {
        if (!queue.StartThread(ServeAsHelper)) most = threads;
        ++threads;
      }
      if (const std::optional<Task> task =
              waiting == 0 ? NextToRefine(thread) : std::nullopt) {
        queue.Add(*task);
      }
      queue.ServeOne(thread, /*is_first=*/true);
    }
  }

  static void ServeAsHelper(void* self) {
    Thread& thread = Attach();
    while (true) {
      static_cast<Queue*>(self)->ServeOne(thread, /*is_first=*/false);
    }
  }

  void ServeOne(Thread& thread, bool is_first) {
    RuntimeView view(thread, RestoreProfileIfDue);
    std::optional<Entry> entry;  // Its pin is let go by a running thread.
    const SafeScope safe(thread);
    entry = Take(is_first);
    if (!entry) return;
    gate.BeginCompilation();
    const int64_t start = MonotonicNanoseconds();
    Perform(entry->task, thread, view);
    if (entry->task.purpose != Task::Purpose::kNeed) {
      OnRefined(entry->task, MonotonicNanoseconds() - start);
    }
    Finish(entry->task, is_first);
    gate.EndCompilation();
  }

  int64_t Length() {
    MutexLock lock(mutex_);
    return std::ssize(entries_);
  }

  // Nothing, if the first thread was woken for no task or it is time to refine.
  std::optional<Entry> Take(bool is_first) {
    MutexLock lock(mutex_);
    while (entries_.empty()) {
      const Deadline deadline = is_first ? TimeToRefine() : Deadline::Never();
      if (is_first &&
          (std::exchange(is_woken_, false) || deadline.HasPassed())) {
        return std::nullopt;
      }
      has_work_.Wait(mutex_, deadline);
    }
    const auto hottest = std::ranges::max_element(entries_, {}, &Entry::heat);
    Entry taken = std::move(*hottest);
    entries_.erase(hottest);
    for (Entry& entry : entries_) entry.heat *= kCooling;
    taken_.push_back(taken.task);
    return taken;
  }

  // A helper may have left the first thread something to sweep.
  void Finish(const Task& task, bool is_first) {
    MutexLock lock(mutex_);
    std::erase(taken_, task);
    if (is_first) return;
    is_woken_ = true;
    has_work_.NotifyAll();
  }

  Mutex mutex_;
  ConditionVariable has_work_;
  std::vector<Entry> entries_;
  std::vector<Task> taken_;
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
