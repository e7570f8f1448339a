#include "collectors/concurrent/baton.h"

#include <algorithm>
#include <span>

namespace tenon::collectors::concurrent {

void Baton::Take(Claim claim) {
  const MutexLock lock(mutex_);
  const auto rank = static_cast<size_t>(claim);
  const std::span<const int> better = std::span(waiting_).subspan(rank + 1);
  ++waiting_[rank];
  if (claim == Claim::kStall && holder_ != Claim::kStall) should_yield_ = true;
  while (is_held_ ||
         std::ranges::any_of(better, [](int n) { return n != 0; })) {
    given_.Wait(mutex_);
  }
  --waiting_[rank];
  is_held_ = true;
  holder_ = claim;
  should_yield_ = false;
}

void Baton::Give() {
  const MutexLock lock(mutex_);
  is_held_ = false;
  given_.NotifyAll();
}

}  // namespace tenon::collectors::concurrent
