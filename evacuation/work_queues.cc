#include "evacuation/work_queues.h"

#include <algorithm>

#include "evacuation/worker_pool.h"

namespace tenon::evacuation {

void WorkQueue::MakeRoom() {
  const size_t size = top_ - bottom_;
  const size_t capacity = std::max(kUsualStackSize, 2 * size);
  auto stack = std::make_unique_for_overwrite<Task[]>(capacity);
  top_ = std::copy(bottom_, top_, stack.get());
  stack_ = std::move(stack);
  bottom_ = stack_.get();
  limit_ = bottom_ + capacity;
}

void WorkQueue::Trim() {
  if (static_cast<size_t>(limit_ - stack_.get()) <= 16 * kUsualStackSize) {
    return;
  }
  stack_.reset();
  top_ = bottom_ = limit_ = nullptr;
}

void WorkQueue::ShelveOldest() {
  const size_t count = std::min<size_t>((top_ - bottom_) / 2, kShelfSize);
  MutexLock lock(mutex_);
  // Only the owner adds to the shelf, so it is still bare. The oldest go on
  // top, where they are taken first.
  std::reverse_copy(bottom_, bottom_ + count, shelf_.begin());
  bottom_ += count;
  shelved_.store(static_cast<uint32_t>(count), std::memory_order_relaxed);
}

void WorkQueue::Offer(Task task, size_t copies) {
  if (copies == 0) return;
  MutexLock lock(mutex_);
  uint32_t shelved = shelved_.load(std::memory_order_relaxed);
  for (; copies > 0 && shelved < kShelfSize; --copies) shelf_[shelved++] = task;
  shelved_.store(shelved, std::memory_order_relaxed);
  for (; copies > 0; --copies) Push(task);
}

bool WorkQueue::TakeFrom(WorkQueue& victim) {
  if (!victim.has_shelved()) return false;
  MutexLock lock(victim.mutex_);
  const uint32_t shelved = victim.shelved_.load(std::memory_order_relaxed);
  for (uint32_t i = shelved; i > shelved / 2; --i) Push(victim.shelf_[i - 1]);
  victim.shelved_.store(shelved / 2, std::memory_order_relaxed);
  return shelved != 0;
}

bool Team::Join() {
  for (int busy = busy_; busy != 0;) {
    if (busy_.compare_exchange_weak(busy, busy + 1)) return true;
  }
  return false;
}

// Begins with the worker's own shelf, so failure means that it is bare.
bool Team::TrySteal(int worker) {
  for (size_t i = 0; i < queues_.size(); ++i) {
    if (queues_[worker]->TakeFrom(*queues_[(worker + i) % queues_.size()])) {
      return true;
    }
  }
  return false;
}

bool Team::FindWork(int worker) {
  while (!TrySteal(worker)) {
    --busy_;
    for (Backoff backoff;
         busy_ != 0 &&
         std::ranges::none_of(queues_, &WorkQueue::has_shelved);) {
      backoff.Wait();
    }
    if (!Join()) return false;
  }
  return true;
}

}  // namespace tenon::evacuation
