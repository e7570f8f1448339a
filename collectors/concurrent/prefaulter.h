#ifndef TENON_COLLECTORS_CONCURRENT_PREFAULTER_H_
#define TENON_COLLECTORS_CONCURRENT_PREFAULTER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/mutex.h"
#include "base/units.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Gives pages to the free regions that will be claimed next.
//
// The first touch of a huge page can take milliseconds, and a running mutator
// that makes it holds up every pause. So the collector keeps some way ahead of
// a growing heap. If it falls behind, mutators catch up while they are safe.
//
// All is thread-safe, and only a hint: it changes nothing in the heap.
class Prefaulter {
 public:
  explicit Prefaulter(const heap::Heap& heap) : heap_(heap) {}

  // For the collector. Advance prepares one huge page at most.
  bool IsDue() const { return Lacks(Lead()); }
  void Advance() { Step(Lead()); }
  // For a cycle, which must get on too: takes at most a third of the time.
  void AdvanceSparingly();

  // For a mutator that is about to allocate `size`.
  bool IsBehind(Bytes size) const {
    return Lacks(size + kSlack) && size < heap_.capacity() - heap_.used();
  }
  void CatchUp(Bytes size) {
    while (IsBehind(size)) Step(size + kSlack);
  }

  // After a cycle, which frees regions and returns memory.
  void Reset();

 private:
  // For copies, and for pages that another thread is still preparing.
  static constexpr Bytes kSlack = MiB(4);
  // A short program gets no page that it does not use.
  static constexpr Bytes kFirstNeed = MiB(32);

  Bytes Lead() const;
  bool Lacks(Bytes ahead) const {
    return (heap_.used() + ahead).count() >
           ready_.load(std::memory_order_relaxed);
  }
  void Step(Bytes ahead);
  std::optional<heap::Extent> TakeNext(Bytes ahead);
  bool CommitUpTo(heap::Offset end) TENON_REQUIRES(mutex_);

  const heap::Heap& heap_;
  // Up to this much use, the heap hands out only memory that has pages.
  std::atomic<size_t> ready_ = kFirstNeed.count();
  std::atomic<int64_t> resting_until_ = 0;
  Mutex mutex_;
  heap::Offset committed_ TENON_GUARDED_BY(mutex_) =
      heap_.BeginOf(heap_.first_region());
  std::vector<bool> is_prepared_ TENON_GUARDED_BY(mutex_);
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_PREFAULTER_H_
