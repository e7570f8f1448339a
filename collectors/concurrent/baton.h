#ifndef TENON_COLLECTORS_CONCURRENT_BATON_H_
#define TENON_COLLECTORS_CONCURRENT_BATON_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "base/mutex.h"

namespace tenon::collectors::concurrent {

// The right to do the collector's work, which passes between its own thread and
// safe mutators. It goes to whoever waits with the best claim.
class Baton {
 public:
  enum class Claim : uint8_t { kBackground, kRequest, kStall };

  class Hold {
   public:
    Hold(Baton& baton, Claim claim) : baton_(baton) { baton_.Take(claim); }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { baton_.Give(); }

   private:
    Baton& baton_;
  };

  // Whether the holder should break off for a mutator that is out of memory.
  bool ShouldYield() const {
    return should_yield_.load(std::memory_order_relaxed);
  }

 private:
  void Take(Claim claim);
  void Give();

  Mutex mutex_;
  ConditionVariable given_;
  bool is_held_ TENON_GUARDED_BY(mutex_) = false;
  Claim holder_ TENON_GUARDED_BY(mutex_) = Claim::kBackground;
  std::array<int, 3> waiting_ TENON_GUARDED_BY(mutex_) = {};
  std::atomic<bool> should_yield_ = false;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_BATON_H_
