#include "vm/diagnostics/heap_walk.h"

#include <cstdint>
#include <vector>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "vm/classes/unloading.h"
#include "vm/core/reference_slots.h"
#include "vm/core/special_accesses.h"
#include "vm/core/thread.h"
#include "vm/memory/root.h"
#include "vm/memory/statistics.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

class Walk {
 public:
  Walk() {
    if (!seen_) Fatal("out of address space for a walk of the heap");
  }

  void Reach(Ref object) {
    if (!object) return;
    uint8_t& byte = seen_.start().As<uint8_t>()[object.bits() / 8];
    const auto bit = static_cast<uint8_t>(1U << object.bits() % 8);
    if ((byte & bit) != 0) return;
    byte |= bit;
    pending_.push_back(object);
  }

  void Finish(FunctionRef<void(Ref)> visit) {
    while (!pending_.empty()) {
      const Ref object = pending_.back();
      pending_.pop_back();
      visit(object);
      Scan(object);
    }
  }

 private:
  void Scan(Ref object) {
    const Shape& shape = object.klass()->shape;
    if (shape.is_unloadable) Reach(MirrorOf(object.klass()));
    if (shape.may_anchor) {
      VisitAnchoredRoots(object, [&](Ref* root) { Reach(LoadRoot(*root)); });
    }
    ForEachReferenceIn(object, [&](Ref referred) { Reach(referred); });
  }

  // A bit for each possible reference. Only the pages of those in use are real.
  VirtualMemory seen_ =
      VirtualMemory::Allocate(Bytes(memory::ReferenceLimit() / 8));
  std::vector<Ref> pending_;
};

}  // namespace

void WalkHeap(FunctionRef<void(Ref)> visit) {
  Walk walk;
  const auto reach = [&](Ref* root) { walk.Reach(LoadRoot(*root)); };
  VisitGlobalMarkingRoots(reach);
  ForEachThread([&](Thread& thread) { VisitMarkingRoots(thread, reach); });
  walk.Finish(visit);
}

}  // namespace tenon::vm
