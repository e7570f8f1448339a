#include "collectors/concurrent/simple_world.h"

namespace tenon::collectors::concurrent {

namespace {

const void* ThisThread() {
  static constinit thread_local char identity = 0;
  return &identity;
}

}  // namespace

void SimpleWorld::BecomeRunning() {
  ++held_;
  while (is_stopping_) changed_.Wait(mutex_);
  --held_;
  ++running_;
  changed_.NotifyAll();
}

void SimpleWorld::BecomeSafe() {
  if (--running_ == 0) changed_.NotifyAll();
}

void SimpleWorld::Join(heap::MutatorState& mutator) {
  const MutexLock lock(mutex_);
  BecomeRunning();
  mutators_.push_back(&mutator);
}

void SimpleWorld::Leave(heap::MutatorState& mutator) {
  const MutexLock lock(mutex_);
  std::erase(mutators_, &mutator);
  BecomeSafe();
}

void SimpleWorld::WhileSafe(FunctionRef<void()> action) {
  {
    const MutexLock lock(mutex_);
    BecomeSafe();
  }
  action();
  const MutexLock lock(mutex_);
  BecomeRunning();
}

void SimpleWorld::WithWorldStopped(FunctionRef<void()> pause) {
  if (stopper_ == ThisThread()) return pause();
  {
    const MutexLock lock(mutex_);
    while (is_stopping_ || held_ != 0) changed_.Wait(mutex_);
    is_stopping_ = true;
    while (running_ != 0) changed_.Wait(mutex_);
  }
  stopper_ = ThisThread();
  pause();
  stopper_ = nullptr;
  const MutexLock lock(mutex_);
  is_stopping_ = false;
  changed_.NotifyAll();
}

void SimpleWorld::ForEachMutator(Errand visit) const {
  for (heap::MutatorState* mutator : mutators_) visit(*mutator);
}

PauseTimes SimpleWorld::Pause(FunctionRef<void()> prepare,
                              FunctionRef<void()> pause, Errand errand) {
  prepare();
  PauseTimes times;
  const int64_t start = MonotonicNanoseconds();
  WithWorldStopped([&] {
    times.stopped = MonotonicNanoseconds() - start;
    pause();
    ForEachMutator(errand);
    times.resumed = MonotonicNanoseconds() - start;
  });
  return times;
}

void SimpleWorld::Handshake(Errand errand) {
  WithWorldStopped([&] { ForEachMutator(errand); });
}

}  // namespace tenon::collectors::concurrent
