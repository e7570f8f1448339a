#ifndef TENON_BASE_SPARES_H_
#define TENON_BASE_SPARES_H_

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "base/mutex.h"

namespace tenon {

// Things that any thread takes and gives back, such as free slots. Each thread
// keeps some at hand, and trades half of those at a time with a common store.
// So it takes the store's lock at most once in kBatch calls, and never while it
// gives back as many as it takes. A thread that ends returns what it holds.
//
// One of these lives for as long as any thread that has used it.
class Spares {
 public:
  static constexpr size_t kBatch = 128;

  // Null if there is none but in other threads' hands.
  void* TryTake();
  // Also for one that is new.
  void GiveBack(void* spare);

 private:
  struct Hand;

  Hand& OwnHand();
  void Store(std::span<void* const> spares);

  std::atomic<bool> has_key_ = false;
  pthread_key_t key_ = 0;
  Mutex mutex_;
  std::vector<void*> store_ TENON_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_BASE_SPARES_H_
