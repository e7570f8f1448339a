// Claiming an object without an atomic instruction.
//
// Of the workers that reach an object, one must win. A compare-and-swap on the
// header settles that, but takes about as long as the copy, and is nearly never
// contested: objects that were made together are mostly reached together, by
// one worker. So the memory to be evacuated is cut into blocks, and the worker
// that holds a block's lease claims its objects with a plain store.
//
// Whoever else comes to that block takes the lease away. The holder may be
// between its test and its store, so the newcomer knocks, and waits until the
// holder has stepped out, which it does at its next claim. A worker is also out
// whenever it might wait for another, so no two wait for each other.
//
// In a scattered graph leases would change hands all the time. So a worker
// earns each lease by copying. Without the credit it makes the block common,
// and there all use compare-and-swap until the evacuation ends.

#ifndef TENON_EVACUATION_LEASES_H_
#define TENON_EVACUATION_LEASES_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/units.h"
#include "base/virtual_memory.h"
#include "heap/heap.h"

namespace tenon::evacuation {

class Leases {
  // A tenant's number, or one of the constants below.
  using Holder = uint16_t;

 public:
  static constexpr int kBlockShift = 14;
  static constexpr Bytes kBlockSize = Bytes(1 << kBlockShift);
  // What a worker must have copied for each lease that it takes.
  static constexpr Bytes kPrice = kBlockSize / 4;
  static constexpr Bytes kPriceOfTakeover = kBlockSize * 2;

  // One worker's side. Tenants are made between evacuations.
  class Tenant {
   public:
    explicit Tenant(Leases& leases);
    Tenant(const Tenant&) = delete;
    Tenant& operator=(const Tenant&) = delete;

    // Whether no other worker can have claimed the object since this one last
    // called Acquire, or can do so before it next calls Acquire or StepOut.
    bool Holds(heap::Offset object) const { return BlockOf(object) == door_; }
    // Whether it may use compare-and-swap without calling Acquire.
    bool Shares(heap::Offset object) const {
      return BlockOf(object) == kCommon && door_ != kKnocking;
    }
    // Makes the object's block this worker's, or common. `copied` counts from
    // the start of the evacuation.
    void Acquire(heap::Offset object, Bytes copied);
    void StepOut() { door_.store(kOut, std::memory_order_release); }
    void ForgetDebts() { spent_ = Bytes(0); }

   private:
    std::atomic<Holder>& BlockOf(heap::Offset object) const {
      return blocks_[object.value() >> kBlockShift];
    }
    void KnockAndWait();

    std::atomic<Holder>* const blocks_;
    // Its own number while it is in, so that Holds is one comparison.
    std::atomic<Holder> door_ = kOut;
    const Holder number_;
    const Leases& leases_;
    Bytes spent_;
  };

  explicit Leases(const heap::Heap& heap);

  // Before an evacuation, for all that it may claim.
  void Vacate(heap::Extent extent);

 private:
  // For blocks.
  static constexpr Holder kVacant = 0;
  static constexpr Holder kCommon = UINT16_MAX;
  static constexpr Holder kChangingHands = kCommon - 1;
  // For doors.
  static constexpr Holder kOut = kCommon - 2;
  static constexpr Holder kKnocking = kCommon - 3;

  VirtualMemory blocks_;
  // By number, from 1.
  std::vector<Tenant*> tenants_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_LEASES_H_
