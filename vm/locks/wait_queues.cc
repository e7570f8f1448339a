#include "vm/locks/wait_queues.h"

#include <array>
#include <unordered_map>
#include <utility>

#include "base/mutex.h"
#include "base/units.h"
#include "heap/header.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

using heap::Header;

// Each is its ring's oldest waiter, or null.
struct WaitQueues::Rings {
  const Waiter* any() const {
    for (const Waiter* first : {contenders, unmounted_contenders, waiting}) {
      if (first != nullptr) return first;
    }
    return nullptr;
  }

  // An unlock wakes one of each. A virtual thread alone might never arrive: all
  // its carriers may be pinned, and asleep in the other ring.
  Waiter* contenders = nullptr;
  Waiter* unmounted_contenders = nullptr;
  Waiter* waiting = nullptr;
};

// Objects move, so they are found by identity hash, and told apart by asking a
// waiter for its object.
struct alignas(kCacheLineSize) WaitQueues::Bucket {
  using Map = std::unordered_multimap<int32_t, Rings>;

  Mutex mutex;
  Map* by_hash = nullptr;
  // A contended lock's queues keep emptying, and should not cost a call of the
  // allocator each time.
  Map::node_type* spare = nullptr;
};

WaitQueues::Bucket& WaitQueues::BucketOf(int32_t hash) {
  static constinit std::array<Bucket, 256> buckets;
  return buckets[hash % buckets.size()];
}

WaitQueues::WaitQueues(Thread& thread, Ref object) TENON_NO_LOCK_ANALYSIS
    : object_(object),
      hash_(IdentityHash(thread, object)),
      bucket_(BucketOf(hash_)) {
  bucket_.mutex.Lock();
  if (bucket_.by_hash == nullptr) return;
  for (auto [at, end] = bucket_.by_hash->equal_range(hash_); at != end; ++at) {
    if (at->second.any()->object() == object) rings_ = &at->second;
  }
}

WaitQueues::~WaitQueues() TENON_NO_LOCK_ANALYSIS {
  if (rings_ != nullptr && rings_->any() == nullptr) {
    auto at = bucket_.by_hash->equal_range(hash_).first;
    while (&at->second != rings_) ++at;
    *bucket_.spare = bucket_.by_hash->extract(at);
  }
  bucket_.mutex.Unlock();
}

Waiter*& WaitQueues::RingOf(const Waiter& waiter) {
  if (waiter.state_ == Waiter::State::kAwaitingNotify) return rings_->waiting;
  return waiter.is_unmounted_ ? rings_->unmounted_contenders
                              : rings_->contenders;
}

void WaitQueues::Add(Waiter& waiter, Waiter::State state) {
  if (bucket_.by_hash == nullptr) {
    bucket_.by_hash = new Bucket::Map;
    bucket_.spare = new Bucket::Map::node_type;
  }
  if (rings_ == nullptr && *bucket_.spare) {
    bucket_.spare->key() = hash_;
    rings_ = &bucket_.by_hash->insert(std::move(*bucket_.spare))->second;
  } else if (rings_ == nullptr) {
    rings_ = &bucket_.by_hash->emplace(hash_, Rings())->second;
  }
  waiter.state_ = state;
  Waiter*& first = RingOf(waiter);
  if (first == nullptr) first = waiter.previous_ = &waiter;
  waiter.next_ = first;
  waiter.previous_ = first->previous_;
  first->previous_ = waiter.previous_->next_ = &waiter;
}

void WaitQueues::Unlink(Waiter& waiter) {
  if (Waiter*& first = RingOf(waiter); first == &waiter) {
    first = waiter.next_ != &waiter ? waiter.next_ : nullptr;
  }
  waiter.previous_->next_ = waiter.next_;
  waiter.next_->previous_ = waiter.previous_;
}

bool WaitQueues::AwaitLock(Waiter& waiter) {
  const Header old(object_.header_word().fetch_or(Header::kContended));
  if (!old.is_locked()) return false;
  Add(waiter, Waiter::State::kAwaitingLock);
  return true;
}

void WaitQueues::WakeContenders() {
  object_.header_word().fetch_and(~Header::kContended);
  if (rings_ == nullptr) return;
  for (Waiter* first : {rings_->contenders, rings_->unmounted_contenders}) {
    if (first == nullptr) continue;
    Unlink(*first);
    first->state_ = Waiter::State::kFree;
    first->Wake();
  }
}

void WaitQueues::KeepContended() {
  if (rings_ != nullptr && (rings_->contenders != nullptr ||
                            rings_->unmounted_contenders != nullptr)) {
    object_.header_word().fetch_or(Header::kContended);
  }
}

void WaitQueues::AwaitNotify(Waiter& waiter) {
  waiter.was_notified_ = false;
  Add(waiter, Waiter::State::kAwaitingNotify);
}

void WaitQueues::StopAwaitingNotify(Waiter& waiter) {
  if (waiter.state_ != Waiter::State::kAwaitingNotify) return;
  Unlink(waiter);
  waiter.state_ = Waiter::State::kFree;
}

bool WaitQueues::NotifyFirst() {
  if (rings_ == nullptr || rings_->waiting == nullptr) return false;
  Waiter& waiter = *rings_->waiting;
  Unlink(waiter);
  Add(waiter, Waiter::State::kAwaitingLock);
  waiter.was_notified_ = true;
  waiter.OnNotified();
  object_.header_word().fetch_or(Header::kContended);
  return true;
}

}  // namespace tenon::vm
