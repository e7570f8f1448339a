// Locks that are plain, zero-initialised data, so that they can sit in mapped
// metadata and in globals that need no constructor.

#ifndef TENON_BASE_MUTEX_H_
#define TENON_BASE_MUTEX_H_

#include <atomic>
#include <cstdint>

#define TENON_GUARDED_BY(mutex) __attribute__((guarded_by(mutex)))
#define TENON_REQUIRES(mutex) __attribute__((requires_capability(mutex)))
#define TENON_NO_LOCK_ANALYSIS __attribute__((no_thread_safety_analysis))

namespace tenon {

inline constexpr int64_t kNanosecondsPerMillisecond = 1'000'000;
inline constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

// A time on the monotonic clock.
class Deadline {
 public:
  static constexpr Deadline Never() { return Deadline(INT64_MAX); }
  static Deadline After(int64_t nanoseconds);

  bool is_never() const { return nanoseconds_ == INT64_MAX; }
  bool HasPassed() const;
  int64_t nanoseconds() const { return nanoseconds_; }

 private:
  constexpr explicit Deadline(int64_t nanoseconds)
      : nanoseconds_(nanoseconds) {}

  int64_t nanoseconds_;
};

int64_t MonotonicNanoseconds();

// Sleeps while `word` holds `expected`. May return for no reason.
void FutexWait(const std::atomic<uint32_t>& word, uint32_t expected,
               Deadline deadline = Deadline::Never());
void FutexWake(const std::atomic<uint32_t>& word, int count = INT32_MAX);

class __attribute__((capability("mutex"))) Mutex {
 public:
  void Lock() __attribute__((acquire_capability)) TENON_NO_LOCK_ANALYSIS {
    if (!TryQuickly()) LockSlowly();
  }
  bool TryLock() __attribute__((try_acquire_capability(true))) {
    return TryQuickly() || TryLockSlowly();
  }
  void Unlock() __attribute__((release_capability)) TENON_NO_LOCK_ANALYSIS {
    if (state_.exchange(kFree, std::memory_order_release) == kContended) {
      FutexWake(state_, 1);
    }
  }

  // From now on, each acquisition of any mutex calls `observer`, with an
  // address in the code that took it. Null ends that.
  using Observer = void (*)(const void* site);
  static void Observe(Observer observer);

 private:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;
  static constexpr uint32_t kContended = 2;
  static constexpr uint32_t kImpossible = 3;

  bool TryTake(uint32_t expected) {
    return state_.compare_exchange_strong(expected, kHeld,
                                          std::memory_order_acquire);
  }
  bool TryQuickly() {
    return TryTake(quick_state_.load(std::memory_order_relaxed));
  }
  void LockSlowly();
  bool TryLockSlowly();

  // What the inline code expects to find: kFree, or under an observer a state
  // that no mutex has. So that code needs no test for an observer.
  static constinit inline std::atomic<uint32_t> quick_state_ = kFree;

  std::atomic<uint32_t> state_ = kFree;
};

class __attribute__((scoped_lockable)) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) __attribute__((acquire_capability(mutex)))
      : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() __attribute__((release_capability)) { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

// Notify after changing the condition under the waiters' mutex.
class ConditionVariable {
 public:
  // May return for no reason, so call it in a loop.
  void Wait(Mutex& mutex, Deadline deadline = Deadline::Never())
      TENON_REQUIRES(mutex);
  void NotifyOne() { Notify(1); }
  void NotifyAll() { Notify(INT32_MAX); }

 private:
  void Notify(int count);

  std::atomic<uint32_t> generation_ = 0;
  std::atomic<uint32_t> waiters_ = 0;
};

// One permit, for one sleeping thread. A permit given early is kept.
class Parker {
 public:
  // Takes the permit. Returns false if the deadline came first.
  bool Park(Deadline deadline = Deadline::Never());
  void Unpark();

 private:
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kPermit = 1;
  static constexpr uint32_t kSleeping = 2;

  std::atomic<uint32_t> state_ = kEmpty;
};

inline void SpinPause() { __builtin_ia32_pause(); }

}  // namespace tenon

#endif  // TENON_BASE_MUTEX_H_
