// Work stealing with no atomic operation on the common path.
//
// A worker pushes and pops on a private stack. Beside it is a small shelf,
// which anyone may take from under a lock. Whenever the owner notices that its
// shelf is bare, it moves its oldest tasks there: in a depth-first walk those
// stand for the most work. So the shelf is bounded, and the stack is its
// overflow.
//
// Termination counts the busy workers. A worker stops being busy only when its
// stack and shelf are empty, and an idle one becomes busy again before it takes
// anything, and only if the count is not zero. Hence every task belongs to a
// busy worker, and once the count is zero it stays zero and no work is left.

#ifndef TENON_EVACUATION_WORK_QUEUES_H_
#define TENON_EVACUATION_WORK_QUEUES_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/mutex.h"
#include "base/units.h"

namespace tenon::evacuation {

// What it stands for is up to the tracer.
enum class Task : uintptr_t {};

class WorkQueue {
 public:
  WorkQueue() = default;
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  // These are for the owner.
  bool empty() const { return top_ == bottom_; }
  std::span<const Task> stack() const { return {bottom_, top_}; }
  void Push(Task task) { PushIf(true, task); }
  // Without a branch on `condition`, which is often as good as random.
  void PushIf(bool condition, Task task) {
    if (top_ == limit_) [[unlikely]] {
      MakeRoom();
    }
    Task* const top = top_;
    *top = task;
    top_ = top + (condition ? 1 : 0);
  }
  Task Pop() { return *--top_; }
  // Cheap enough for every few tasks.
  void ShareSurplus() {
    if (!has_shelved() && top_ - bottom_ > 1) ShelveOldest();
  }
  // Puts `copies` of a task where others can take it right away.
  void Offer(Task task, size_t copies);
  // Moves half of the shelf of `victim`, which may be this queue, to the stack.
  bool TakeFrom(WorkQueue& victim);
  // Frees a stack that a rare, deep trace has made large. Requires empty().
  void Trim();

  bool has_shelved() const {
    return shelved_.load(std::memory_order_relaxed) != 0;
  }

  static constexpr size_t kShelfSize = 64;

 private:
  static constexpr size_t kUsualStackSize = 4096;

  void MakeRoom();
  void ShelveOldest();

  Task* top_ = nullptr;
  Task* bottom_ = nullptr;
  Task* limit_ = nullptr;
  std::unique_ptr<Task[]> stack_;

  alignas(kCacheLineSize) Mutex mutex_;
  std::atomic<uint32_t> shelved_ = 0;
  std::array<Task, kShelfSize> shelf_ TENON_GUARDED_BY(mutex_) = {};
};

// The workers of one trace.
class Team {
 public:
  // Worker 0 starts out busy.
  explicit Team(std::span<WorkQueue* const> queues) : queues_(queues) {}

  // Any other worker calls this first, and may work only if it returns true.
  bool Join();

  // For a worker whose stack is empty. Waits until it has refilled the stack,
  // or returns false when all the work is done.
  bool FindWork(int worker);

  // One attempt of FindWork.
  bool TrySteal(int worker);

 private:
  std::span<WorkQueue* const> queues_;
  alignas(kCacheLineSize) std::atomic<int> busy_ = 1;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_WORK_QUEUES_H_
