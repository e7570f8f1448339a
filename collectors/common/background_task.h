#ifndef TENON_COLLECTORS_COMMON_BACKGROUND_TASK_H_
#define TENON_COLLECTORS_COMMON_BACKGROUND_TASK_H_

#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "base/os_thread.h"

namespace tenon::collectors {

// Work that runs beside the mutators. The thread that is in a pause drives it.
class BackgroundTask {
 public:
  // A deferred task has no thread, and runs when it is polled. So does one for
  // which the system refuses a thread.
  enum class Mode : uint8_t { kConcurrent, kDeferred };

  BackgroundTask(Mode mode, OsThread::Body body, void* argument)
      : mode_(mode), body_(body), argument_(argument) {}
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;

  // Starts the body, or lets it go on if it is held.
  void Resume();
  // Asks the body to leave the processors to a pause. Does not wait.
  void Hold() { signal_ = kHold; }
  // Whether it has a thread that has not returned. Any thread may ask.
  bool is_busy() const { return busy_ != 0; }
  // Returns when it is not busy, or at the deadline.
  void Await(Deadline deadline);
  // Whether the body has returned. If so, it may be started again.
  bool Poll();
  // Makes the body return as soon as it can, and waits for that.
  void Interrupt();

  // For the body, which calls it often. Waits while the task is held.
  bool ShouldGoOn() const {
    return signal_.load(std::memory_order_relaxed) == kRun || AwaitSignal();
  }

 private:
  enum class State : uint8_t { kIdle, kDeferred, kRunning };
  static constexpr uint32_t kRun = 0;
  static constexpr uint32_t kHold = 1;
  static constexpr uint32_t kStop = 2;

  bool AwaitSignal() const;
  void Signal(uint32_t signal);

  const Mode mode_;
  const OsThread::Body body_;
  void* const argument_;
  OsThread thread_;
  State state_ = State::kIdle;
  std::atomic<uint32_t> signal_ = kRun;
  std::atomic<uint32_t> busy_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_BACKGROUND_TASK_H_
