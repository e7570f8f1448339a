#include "base/spares.h"

#include <algorithm>
#include <array>

#include "base/check.h"

namespace tenon {

struct Spares::Hand {
  Spares& owner;
  size_t count = 0;
  std::array<void*, 2 * kBatch> spares = {};
};

// A key, unlike a thread_local, also serves the destructors that run after its
// own as the thread ends.
Spares::Hand& Spares::OwnHand() {
  if (!has_key_.load(std::memory_order_acquire)) {
    const auto put_down = [](void* value) {
      const Hand* hand = static_cast<Hand*>(value);
      hand->owner.Store(std::span(hand->spares).first(hand->count));
      delete hand;
    };
    const MutexLock lock(mutex_);
    if (!has_key_) TENON_CHECK(pthread_key_create(&key_, put_down) == 0);
    has_key_ = true;
  }
  auto* hand = static_cast<Hand*>(pthread_getspecific(key_));
  if (hand == nullptr) {
    hand = new Hand{.owner = *this};
    TENON_CHECK(pthread_setspecific(key_, hand) == 0);
  }
  return *hand;
}

void Spares::Store(std::span<void* const> spares) {
  const MutexLock lock(mutex_);
  store_.insert(store_.end(), spares.begin(), spares.end());
}

void* Spares::TryTake() {
  Hand& hand = OwnHand();
  if (hand.count == 0) {
    const MutexLock lock(mutex_);
    hand.count = std::min(kBatch, store_.size());
    if (hand.count == 0) return nullptr;
    std::ranges::copy(std::span(store_).last(hand.count), hand.spares.begin());
    store_.resize(store_.size() - hand.count);
  }
  return hand.spares[--hand.count];
}

void Spares::GiveBack(void* spare) {
  Hand& hand = OwnHand();
  if (hand.count == hand.spares.size()) {
    Store(std::span(hand.spares).last(kBatch));
    hand.count -= kBatch;
  }
  hand.spares[hand.count++] = spare;
}

}  // namespace tenon
