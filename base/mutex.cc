#include "base/mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace tenon {
namespace {

constexpr int kSpinsBeforeSleeping = 40;

constinit std::atomic<Mutex::Observer> mutex_observer = nullptr;

void Announce(const void* site) {
  if (const Mutex::Observer observer = mutex_observer) observer(site);
}

}  // namespace

int64_t MonotonicNanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

Deadline Deadline::After(int64_t nanoseconds) {
  int64_t time = 0;
  return __builtin_add_overflow(MonotonicNanoseconds(), nanoseconds, &time)
             ? Never()
             : Deadline(time);
}

bool Deadline::HasPassed() const {
  return !is_never() && MonotonicNanoseconds() >= nanoseconds_;
}

void FutexWait(const std::atomic<uint32_t>& word, uint32_t expected,
               Deadline deadline) {
  const timespec time = {deadline.nanoseconds() / kNanosecondsPerSecond,
                         deadline.nanoseconds() % kNanosecondsPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline.is_never() ? nullptr : &time, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

void FutexWake(const std::atomic<uint32_t>& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count);
}

void Mutex::Observe(Observer observer) {
  mutex_observer = observer;
  quick_state_ = observer != nullptr ? kImpossible : kFree;
}

[[gnu::noinline]] bool Mutex::TryLockSlowly() {
  if (!TryTake(kFree)) return false;
  Announce(__builtin_return_address(0));
  return true;
}

[[gnu::noinline]] void Mutex::LockSlowly() {
  Announce(__builtin_return_address(0));
  for (int spin = 0; spin < kSpinsBeforeSleeping; ++spin) {
    SpinPause();
    if (state_.load(std::memory_order_relaxed) == kFree && TryTake(kFree)) {
      return;
    }
  }
  while (state_.exchange(kContended, std::memory_order_acquire) != kFree) {
    FutexWait(state_, kContended);
  }
}

void ConditionVariable::Wait(Mutex& mutex, Deadline deadline) {
  ++waiters_;
  const uint32_t seen = generation_.load();
  mutex.Unlock();
  FutexWait(generation_, seen, deadline);
  mutex.Lock();
  --waiters_;
}

void ConditionVariable::Notify(int count) {
  ++generation_;
  if (waiters_.load() != 0) FutexWake(generation_, count);
}

bool Parker::Park(Deadline deadline) {
  uint32_t expected = kEmpty;
  if (state_.compare_exchange_strong(expected, kSleeping)) {
    while (state_.load() == kSleeping && !deadline.HasPassed()) {
      FutexWait(state_, kSleeping, deadline);
    }
  }
  return state_.exchange(kEmpty) == kPermit;
}

void Parker::Unpark() {
  if (state_.exchange(kPermit) == kSleeping) FutexWake(state_, 1);
}

}  // namespace tenon
