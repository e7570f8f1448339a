#include "evacuation/leases.h"

#include <algorithm>

#include "base/check.h"
#include "evacuation/worker_pool.h"

namespace tenon::evacuation {

Leases::Leases(const heap::Heap& heap)
    : blocks_(VirtualMemory::Allocate(Bytes(sizeof(Holder)) *
                                      (heap.limit().value() >> kBlockShift))) {
  if (!blocks_) ExitForLackOfMemory("the table of leases");
}

void Leases::Vacate(heap::Extent extent) {
  Holder* const blocks = blocks_.start().As<Holder>();
  std::fill(blocks + (extent.begin.value() >> kBlockShift),
            blocks + (extent.end.AlignUp(kBlockSize).value() >> kBlockShift),
            kVacant);
}

Leases::Tenant::Tenant(Leases& leases)
    : blocks_(leases.blocks_.start().As<std::atomic<Holder>>()),
      number_(static_cast<Holder>(leases.tenants_.size() + 1)),
      leases_(leases) {
  leases.tenants_.push_back(this);
}

// The holder writes its door and then reads the block. A newcomer writes the
// block and then reads the door. So one of them sees what the other wrote.
void Leases::Tenant::Acquire(heap::Offset object, Bytes copied) {
  std::atomic<Holder>& block = BlockOf(object);
  for (Backoff backoff;;) {
    if (door_ != number_) door_ = number_;
    Holder holder = block;
    if (holder == number_ || holder == kCommon) return;
    if (holder == kChangingHands) {
      backoff.Wait();
      continue;
    }
    const Bytes price = holder == kVacant ? kPrice : kPriceOfTakeover;
    const Holder next = spent_ + price <= copied ? number_ : kCommon;
    if (!block.compare_exchange_strong(
            holder, holder == kVacant ? next : kChangingHands)) {
      continue;
    }
    if (next == number_) spent_ += price;
    if (holder == kVacant) continue;
    StepOut();
    leases_.tenants_[holder - 1]->KnockAndWait();
    block = next;
  }
}

void Leases::Tenant::KnockAndWait() {
  Holder inside = number_;
  door_.compare_exchange_strong(inside, kKnocking);
  for (Backoff backoff; door_ == kKnocking;) backoff.Wait();
}

}  // namespace tenon::evacuation
