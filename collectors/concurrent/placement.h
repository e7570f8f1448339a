#ifndef TENON_COLLECTORS_CONCURRENT_PLACEMENT_H_
#define TENON_COLLECTORS_CONCURRENT_PLACEMENT_H_

#include <atomic>

namespace tenon::collectors::concurrent {

// Keeps the collector's thread off the processor of the mutator that woke it.
// The scheduler often puts it there, and takes milliseconds to part them.
class Placement {
 public:
  // For the mutator, before it wakes the thread.
  void NoteWaker();
  // For the thread. It does nothing unless it has been woken since last time.
  void LeaveWaker();

 private:
  static constexpr int kNone = -1;

  std::atomic<int> waker_ = kNone;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_PLACEMENT_H_
