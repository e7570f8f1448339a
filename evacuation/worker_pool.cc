#include "evacuation/worker_pool.h"

#include <sched.h>

#include <ctime>

#include "base/mutex.h"

namespace tenon::evacuation {

WorkerPool::~WorkerPool() {
  stopping_ = true;
  ++round_;
  FutexWake(round_);
  for (OsThread& helper : helpers_) helper.Join();
}

void WorkerPool::Run(int workers, FunctionRef<void(int)> task) {
  if (workers <= 1) return task(0);
  const int64_t start = is_timed_ ? MonotonicNanoseconds() : 0;
  longest_piece_.store(0, std::memory_order_relaxed);
  task_ = &task;
  workers_ = workers;
  next_worker_ = 1;
  for (auto& bits : taken_) bits.store(0, std::memory_order_relaxed);
  TryTakeProcessor();
  gate_ = kOpen;
  ++round_;
  FutexWake(round_, workers - 1);
  StartHelpers(workers - 1);

  task(0);

  gate_ &= ~kOpen;
  for (Backoff backoff; gate_ != 0;) backoff.Wait();
  if (is_timed_) shared_ += MonotonicNanoseconds() - start - longest_piece_;
}

// By the thread's own clock, which stands still while it is preempted.
void WorkerPool::Time(FunctionRef<void()> piece) {
  const auto now = [] {
    timespec time = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
  };
  const int64_t start = now();
  piece();
  const int64_t took = now() - start;
  for (int64_t longest = longest_piece_;
       longest < took &&
       !longest_piece_.compare_exchange_weak(longest, took);) {
  }
}

void WorkerPool::ForEach(int workers, size_t count,
                         FunctionRef<void(size_t)> body) {
  Claimer indices;
  indices.Reset(count);
  Run(count > 1 ? workers : 1, [&](int) {
    indices.ForEachClaimed([&](size_t i) { Indivisible([&] { body(i); }); });
  });
}

void WorkerPool::StartHelpers(int count) {
  const auto help = [](void* pool) { static_cast<WorkerPool*>(pool)->Help(); };
  // If the system refuses a thread, the others do its share.
  for (OsThread helper;
       std::ssize(helpers_) < count && helper.Start("GC Worker", help, this);) {
    helpers_.push_back(helper);
  }
}

void WorkerPool::Help() {
  for (uint32_t seen = 0; !stopping_;) {
    if (round_ == seen) {
      FutexWait(round_, seen);
      continue;
    }
    seen = round_;
    if (!TryEnter()) continue;
    if (const int worker = next_worker_++; worker < workers_) {
      if (!TryTakeProcessor()) MoveToFreeProcessor();
      (*task_)(worker);
    }
    --gate_;
  }
}

bool WorkerPool::TryEnter() {
  for (uint32_t gate = gate_; (gate & kOpen) != 0;) {
    if (gate_.compare_exchange_weak(gate, gate + 1)) return true;
  }
  return false;
}

bool WorkerPool::TryTakeProcessor() {
  const auto processor = static_cast<size_t>(sched_getcpu());
  if (processor >= taken_.size() * 64) return true;
  const uint64_t bit = uint64_t{1} << processor % 64;
  return (taken_[processor / 64].fetch_or(bit) & bit) == 0;
}

// The scheduler often wakes a thread on its waker's processor, and takes longer
// than a pause to part them. Barring the taken ones for a moment does it now.
void WorkerPool::MoveToFreeProcessor() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  cpu_set_t untaken = allowed;
  for (size_t i = 0; i < taken_.size() * 64; ++i) {
    if ((taken_[i / 64] >> i % 64 & 1) != 0) CPU_CLR(i, &untaken);
  }
  if (sched_setaffinity(0, sizeof(untaken), &untaken) != 0) return;
  sched_setaffinity(0, sizeof(allowed), &allowed);
  TryTakeProcessor();
}

void Backoff::Wait() {
  constexpr int kSpinsBeforeYielding = 256;
  if (spins_ < kSpinsBeforeYielding) {
    ++spins_;
    SpinPause();
  } else {
    OsThread::Yield();
  }
}

}  // namespace tenon::evacuation
