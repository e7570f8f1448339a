#include "evacuation/worker_pool.h"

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
  task_ = &task;
  workers_ = workers;
  next_worker_ = 1;
  gate_ = kOpen;
  ++round_;
  FutexWake(round_, workers - 1);
  StartHelpers(workers - 1);

  task(0);

  gate_ &= ~kOpen;
  for (Backoff backoff; gate_ != 0;) backoff.Wait();
}

void WorkerPool::ForEach(int workers, size_t count,
                         FunctionRef<void(size_t)> body) {
  Claimer indices;
  indices.Reset(count);
  Run(count > 1 ? workers : 1, [&](int) { indices.ForEachClaimed(body); });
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
    if (const int worker = next_worker_++; worker < workers_) (*task_)(worker);
    --gate_;
  }
}

bool WorkerPool::TryEnter() {
  for (uint32_t gate = gate_; (gate & kOpen) != 0;) {
    if (gate_.compare_exchange_weak(gate, gate + 1)) return true;
  }
  return false;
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
