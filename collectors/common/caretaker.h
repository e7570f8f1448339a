#ifndef TENON_COLLECTORS_COMMON_CARETAKER_H_
#define TENON_COLLECTORS_COMMON_CARETAKER_H_

#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "base/units.h"

namespace tenon::collectors {

// A thread for the chores that no allocation prompts. It starts at first need.
class Caretaker {
 public:
  // Does what is due, and returns when to look again.
  using Round = Deadline (*)(void* argument);

  Caretaker(Round round, void* argument) : round_(round), argument_(argument) {}
  Caretaker(const Caretaker&) = delete;
  Caretaker& operator=(const Caretaker&) = delete;

  // Has a round made soon. For one thread at a time.
  void Prompt();
  // Waits for the round under way; no other follows. The owner must call it.
  void Stop();

 private:
  void Run();

  const Round round_;
  void* const argument_;
  OsThread thread_;
  bool started_ = false;
  std::atomic<bool> stopping_ = false;
  Parker parker_;
};

// Decides when a program has been quiet for long enough to collect its heap and
// give memory back. It reads no clock; times are in nanoseconds.
//
// A quiet program may drop what it holds at any time, so collections go on. But
// they get rarer while they return little, and take at most 2% of the time.
class IdleWatch {
 public:
  // Less memory is not worth a collection.
  static constexpr Bytes kWorthwhile = MiB(32);

  struct Reading {
    int64_t time = 0;
    uint64_t collections = 0;
    // Since the last collection.
    Bytes allocated;
    // The memory in hand that the heap is allowed to give back, garbage or not.
    Bytes surplus;
  };

  explicit IdleWatch(int64_t delay) : delay_(delay), wait_(delay) {}

  // The time left until a collection is due; INT64_MAX if none will be.
  int64_t Observe(const Reading& now);
  // Once that collection is over.
  void Collected(const Reading& now);

 private:
  const int64_t delay_;
  int64_t wait_;
  int64_t least_wait_ = 0;
  Reading quiet_since_;
  Reading latest_;
  Bytes surplus_left_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_CARETAKER_H_
