#include "collectors/common/background_task.h"

#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstring>

#include "gtest/gtest.h"

namespace tenon::collectors {
namespace {

// Plays the thread that pauses. The processor traps after each instruction of
// the body, and the next bit of `pattern` holds the task or lets it go on. So
// the body meets every short sequence of pauses at every point, with no luck
// and no second thread.
struct Pauses {
  static constexpr int kSteps = 64;
  static constexpr greg_t kTrapFlag = 0x100;

  static void OnTrap(int /*signal*/, siginfo_t* /*info*/, void* context) {
    greg_t* const registers =
        static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* const next = reinterpret_cast<const void*>(registers[REG_RIP]);
    // Nobody could end a sleep.
    const bool may_sleep = std::memcmp(next, "\x0f\x05", 2) == 0;
    const bool is_last = ++steps == kSteps;
    if (!may_sleep && !is_last && (pattern >> steps % 8 & 1) != 0) {
      task->Hold();
    } else {
      task->Resume();
    }
    registers[REG_EFL] = is_last ? registers[REG_EFL] & ~kTrapFlag
                                 : registers[REG_EFL] | kTrapFlag;
  }

  static inline BackgroundTask* task = nullptr;
  static inline uint32_t pattern = 0;
  static inline std::atomic<int> steps = 0;
};

TEST(BackgroundTask, IsNeverToldToStopByPausesThatComeAndGo) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "a trap would come within the sanitizer's own locks";
#endif
  BackgroundTask task(BackgroundTask::Mode::kDeferred, [](void*) {}, nullptr);
  task.Resume();
  Pauses::task = &task;
  struct sigaction action = {};
  action.sa_sigaction = Pauses::OnTrap;
  action.sa_flags = SA_SIGINFO;
  struct sigaction before = {};
  sigaction(SIGTRAP, &action, &before);

  int stops = 0;
  for (Pauses::pattern = 0; Pauses::pattern < 256; ++Pauses::pattern) {
    Pauses::steps = 0;
    __builtin_debugtrap();
    while (Pauses::steps < Pauses::kSteps) stops += task.ShouldGoOn() ? 0 : 1;
  }
  sigaction(SIGTRAP, &before, nullptr);
  EXPECT_EQ(stops, 0);

  task.Interrupt();
  EXPECT_FALSE(task.ShouldGoOn());
}

}  // namespace
}  // namespace tenon::collectors
