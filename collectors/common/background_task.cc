#include "collectors/common/background_task.h"

#include "base/mutex.h"

namespace tenon::collectors {

void BackgroundTask::Resume() {
  Signal(kRun);
  if (state_ != State::kIdle) return;
  const auto run = [](void* argument) {
    auto& task = *static_cast<BackgroundTask*>(argument);
    task.body_(task.argument_);
    task.busy_ = 0;
    FutexWake(task.busy_);
  };
  busy_ = 1;
  state_ =
      mode_ == Mode::kConcurrent && thread_.Start("GC Concurrent", run, this)
          ? State::kRunning
          : State::kDeferred;
  if (state_ == State::kDeferred) busy_ = 0;
}

void BackgroundTask::Await(Deadline deadline) {
  while (is_busy() && !deadline.HasPassed()) FutexWait(busy_, 1, deadline);
}

bool BackgroundTask::Poll() {
  if (is_busy()) return false;
  signal_ = kRun;
  if (state_ == State::kRunning) thread_.Join();
  if (state_ == State::kDeferred) body_(argument_);
  state_ = State::kIdle;
  return true;
}

void BackgroundTask::Interrupt() {
  Signal(kStop);
  if (state_ == State::kRunning) thread_.Join();
  state_ = State::kIdle;
}

// The reading that ends the wait is also the answer. By the time of another,
// the next pause may be holding the task, which is no reason to give up.
bool BackgroundTask::AwaitSignal() const {
  for (;;) {
    const uint32_t signal = signal_;
    if (signal != kHold) return signal == kRun;
    FutexWait(signal_, kHold);
  }
}

void BackgroundTask::Signal(uint32_t signal) {
  if (signal_.exchange(signal) == kHold) FutexWake(signal_);
}

}  // namespace tenon::collectors
