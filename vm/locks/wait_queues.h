// The threads that wait for an object, to lock it or to be notified.
//
// The object's contended bit asks the next unlock to wake a contender. That
// unlock clears the bit, so woken threads do not pile up; once one has the
// lock, it sets the bit for those behind it.

#ifndef TENON_VM_LOCKS_WAIT_QUEUES_H_
#define TENON_VM_LOCKS_WAIT_QUEUES_H_

#include <atomic>
#include <cstdint>

#include "vm/memory/ref.h"

namespace tenon::vm {

struct Thread;

// A thread's place in the queues, for one call of monitorenter or wait.
class Waiter {
 public:
  enum class State : uint8_t { kFree, kAwaitingNotify, kAwaitingLock };

  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  virtual Ref object() const = 0;

  // A safe thread may ask too. Whoever woke the waiter has let go of it only
  // once its thread has locked the queues again.
  State state() const { return state_; }
  // Meaningful once it no longer awaits a notification.
  bool was_notified() const { return was_notified_; }

 protected:
  explicit Waiter(bool is_unmounted) : is_unmounted_(is_unmounted) {}
  ~Waiter() = default;

 private:
  friend class WaitQueues;

  // A running thread calls these, with the queues locked.
  virtual void OnNotified() = 0;
  virtual void Wake() = 0;

  const bool is_unmounted_;
  bool was_notified_ = false;
  std::atomic<State> state_ = State::kFree;
  Waiter* previous_ = nullptr;  // A queue is a ring.
  Waiter* next_ = nullptr;
};

// One object's queues, which stay locked while this lives. The thread is
// running, and reaches no safepoint meanwhile. Every operation takes constant
// time, however many threads wait.
class WaitQueues {
 public:
  WaitQueues(Thread& thread, Ref object);
  WaitQueues(const WaitQueues&) = delete;
  WaitQueues& operator=(const WaitQueues&) = delete;
  ~WaitQueues();

  // Returns false, and does not queue the waiter, if the lock has come free.
  bool AwaitLock(Waiter& waiter);
  void WakeContenders();
  // For a woken thread that now has the lock.
  void KeepContended();

  void AwaitNotify(Waiter& waiter);
  // Unless the waiter has been notified.
  void StopAwaitingNotify(Waiter& waiter);
  // A notified thread sleeps on, as a contender for the notifier's lock.
  // Returns false if there is none to notify.
  bool NotifyFirst();

 private:
  struct Rings;
  struct Bucket;

  static Bucket& BucketOf(int32_t hash);
  Waiter*& RingOf(const Waiter& waiter);
  void Add(Waiter& waiter, Waiter::State state);
  // Leaves its state as it is.
  void Unlink(Waiter& waiter);

  const Ref object_;
  const int32_t hash_;
  Bucket& bucket_;
  Rings* rings_ = nullptr;  // Null if nothing waits.
};

}  // namespace tenon::vm

#endif  // TENON_VM_LOCKS_WAIT_QUEUES_H_
