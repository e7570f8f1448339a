#ifndef TENON_COLLECTORS_GENERATIONAL_VERIFIER_H_
#define TENON_COLLECTORS_GENERATIONAL_VERIFIER_H_

#include <cinttypes>
#include <cstddef>
#include <vector>

#include "base/check.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors {

// Checks the heap while the world is stopped, and aborts with a description of
// the first fault. It starts from the roots, the weak roots, the immortal
// objects and every old object that marking has not found dead, and checks that
//   - each slot is null or refers to the used part of a region;
//   - each object has a known class, is not forwarded, and fits its regions;
//   - each old slot that refers to a young object is on a dirty card;
//   - none of them refers to an object that marking has found dead;
//   - old regions can be walked, and agree with the table of object starts.
// It cannot tell a stale reference that happens to hit another object.
template <heap::Client Client>
class Verifier {
 public:
  Verifier(heap::Heap& heap, Client& client, const char* when)
      : heap_(heap), client_(client), when_(when) {}

  void Run() {
    for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
         ++i) {
      if (heap_.region(i).is_old() && heap_.region(i).head == i) WalkOld(i);
    }
    const heap::Extent immortals = heap_.immortals().extent();
    for (Offset object = immortals.begin; object < immortals.end;
         object += CheckHeader(object)) {
      Scan(object);
    }
    holder_ = Offset();
    for (size_t i = 0, count = client_.CountRootPartitions(); i < count; ++i) {
      client_.VisitRoots(i, [&](Slot* root) { Follow(root); });
    }
    client_.VisitWeakRoots([&](Slot* root) {
      Follow(root);
      return true;
    });
    while (!unscanned_.empty()) {
      const Offset object = unscanned_.back();
      unscanned_.pop_back();
      Scan(object);
    }
    for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
         ++i) {
      if (heap_.region(i).is_young()) {
        heap_.marks().Drain(heap_.UsedPartOf(i), [](Offset) {});
      }
    }
  }

 private:
  using Offset = heap::Offset;
  using Slot = Client::Slot;

  void Require(bool condition, const char* fault, Offset object) const {
    if (condition) [[likely]] {
      return;
    }
    const bool from_root = holder_.is_null();
    Fatal("heap verification failed %s: %s: object 0x%" PRIx64
          ", reached through slot %p of %s 0x%" PRIx64 " (class %u)",
          when_, fault, object.value(), static_cast<void*>(slot_),
          from_root ? "the roots" : "object", holder_.value(),
          from_root ? 0 : heap_.At(holder_).header().class_index());
  }

  // These two return the object's size.
  Bytes CheckHeader(Offset offset) const {
    const heap::Header header = heap_.At(offset).header();
    Require(!header.is_claimed(), "forwarded", offset);
    Require(client_.IsClassIndex(header.class_index()), "unknown class",
            offset);
    return client_.ShapeOf(header.class_index()).SizeOf(heap_.At(offset));
  }

  Bytes CheckObject(Offset offset) const {
    Require(
        offset >= heap_.BeginOf(heap_.first_region()) && offset < heap_.limit(),
        "outside the heap", offset);
    const heap::Region& region = heap_.RegionOf(offset);
    Require(!region.is_free() && offset < region.top, "in free memory", offset);
    Require(!region.is_humongous() || offset == heap_.BeginOf(region.head),
            "inside a humongous object", offset);
    const Bytes size = CheckHeader(offset);
    Require(
        offset + size <= heap_.region(region.head + region.run_length - 1).top,
        "overruns its region", offset);
    return size;
  }

  void WalkOld(heap::RegionIndex region) {
    const heap::Extent used = heap_.UsedPartOf(region);
    for (Offset object = used.begin; object < used.end;) {
      const heap::Header header = heap_.At(object).header();
      const Bytes size = header.is_filler() ? Bytes(header.filler_size())
                                            : CheckObject(object);
      if (!header.is_filler() && !heap_.snapshot().IsGarbage(object)) {
        Scan(object);
      }
      if (heap_.region(region).is_humongous()) return;
      for (Offset card = object.AlignUp(Bytes(heap::kCardSize));
           card < object + size; card += Bytes(heap::kCardSize)) {
        Require(heap_.object_starts().ObjectCovering(card) == object,
                "missing from the object starts", object);
      }
      object += size;
    }
  }

  void Scan(Offset offset) {
    holder_ = offset;
    const heap::Object object = heap_.At(offset);
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [&](Slot* slot) { Follow(slot); });
  }

  void Follow(Slot* slot) {
    const Offset target = slot->Load(heap_.base());
    if (target.is_null() || heap_.immortals().Contains(target)) return;
    slot_ = slot;
    if (heap_.immortals().Contains(holder_)) {
      Require(heap_.cards().IsDirty(heap_.OffsetOf(slot)),
              "mortal, but the immortal slot's card is clean", target);
    }
    CheckObject(target);
    Require(!heap_.snapshot().IsGarbage(target), "missed by concurrent marking",
            target);
    if (heap_.RegionOf(target).is_old()) return;
    if (!holder_.is_null() && heap_.RegionOf(holder_).is_old()) {
      Require(heap_.cards().IsDirty(heap_.OffsetOf(slot)),
              "young, but the old slot's card is clean", target);
    }
    if (heap_.marks().TryMark(target)) unscanned_.push_back(target);
  }

  heap::Heap& heap_;
  Client& client_;
  const char* const when_;
  std::vector<Offset> unscanned_;
  // How the object in hand was reached, for the report.
  Offset holder_;
  Slot* slot_ = nullptr;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_VERIFIER_H_
