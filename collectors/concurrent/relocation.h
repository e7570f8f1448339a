#ifndef TENON_COLLECTORS_CONCURRENT_RELOCATION_H_
#define TENON_COLLECTORS_CONCURRENT_RELOCATION_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "barriers/load_reference_support.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/to_space.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Moves the objects of the collection set, for workers and for the barriers. A
// new object becomes a survivor, and any other old.
//
// Nobody writes to from-space, so anyone may copy an object, with its lock bits
// and its hash. One swap of the header then decides whose copy counts. Whoever
// finds no room, or the region pinned, swaps in the self-forwarded bit instead:
// the object is then its own to-space. So evacuation never fails or waits.
template <Client C>
class Relocation final
    : public barriers::LoadReferenceSupport<typename C::Slot> {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  Relocation(heap::Heap& heap, C& client, Regions& regions,
             const Options& options)
      : barriers::LoadReferenceSupport<Slot>(heap, regions.young_snapshot()),
        heap_(heap),
        client_(client),
        regions_(regions),
        failure_interval_(options.evacuation_failure_interval),
        to_space_(heap, regions) {}

  ToSpace& to_space() { return to_space_; }

  // For a worker: moves what no barrier has, and lists each of the region's
  // objects at its place in to-space. Returns whether any has stayed.
  bool MoveRegion(heap::RegionIndex region, ToSpace::Buffers& buffers) {
    const heap::MarkBitmap objects = regions_.objects();
    const Age age = AgeOfCopies(region);
    bool has_stayed = false;
    objects.Drain(regions_.ExtentOf(region), [&](Offset from) {
      __builtin_prefetch((heap_.At(from).address() + KiB(1)).As());
      const Outcome outcome = Move(from, age, buffers.For(age));
      if (outcome.is_own_copy) [[likely]] {
        objects.MarkAlone(outcome.place);
      } else {
        objects.TryMark(outcome.place);
        has_stayed |= outcome.place == from;
      }
    });
    return has_stayed;
  }

  void HealObject(heap::Object object) override {
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [this](Slot* slot) { this->Heal(slot); });
  }

 private:
  struct Outcome {
    Offset place;
    bool is_own_copy = false;
  };

  static Offset PlaceOf(Offset from, heap::Header claimed) {
    return claimed.is_forwarded() ? Offset(claimed.forwardee_offset()) : from;
  }

  Age AgeOfCopies(heap::RegionIndex region) const {
    return regions_.AgeOf(region) == Age::kNew ? Age::kSurvivor : Age::kOld;
  }

  Offset Evacuate(Offset from) override {
    const heap::Header header = heap_.At(from).header();
    return header.is_claimed() ? PlaceOf(from, header) : MoveForBarrier(from);
  }
  [[gnu::noinline]] Offset MoveForBarrier(Offset from) {
    const Age age = AgeOfCopies(heap_.IndexOf(from));
    return Move(from, age, to_space_.BuffersOfThisThread().For(age)).place;
  }

  [[gnu::always_inline]] Outcome Move(Offset from, Age age,
                                      ToSpace::Buffer& buffer) {
    const heap::Object original = heap_.At(from);
    heap::Header header = original.header();
    if (header.is_claimed()) return {PlaceOf(from, header)};

    const Bytes size = client_.ShapeOf(header.class_index()).SizeOf(original);
    const Offset to =
        MayMove(from) ? to_space_.Allocate(buffer, age, size) : Offset();
    if (to.is_null()) {
      return {original.TryReplaceHeader(header, header.SelfForwarded())
                  ? from
                  : PlaceOf(from, header)};
    }
    CopyBody(heap_.At(to), original, size);
    heap_.At(to).set_header(header);
    if (original.TryReplaceHeader(header, header.ForwardedTo(to.value()))) {
      return {to, true};
    }
    ToSpace::Undo(buffer, to, size);
    return {PlaceOf(from, header)};
  }

  // Only to-space gets pinned, so a pin that matters was there from the start.
  bool MayMove(Offset object) {
    if (failure_interval_ != 0 && ++attempts_ % failure_interval_ == 0) {
      return false;
    }
    return !heap_.RegionOf(object).is_pinned();
  }

  // A copy that loses may read the winner's first writes, if it stays in place.
  // Such a copy is never used, so the race is benign.
  [[clang::no_sanitize("thread")]] static void CopyBody(heap::Object to,
                                                        heap::Object from,
                                                        Bytes size) {
    auto* const target = to.FieldAt<uint64_t>(0);
    const auto* const source = from.FieldAt<uint64_t>(0);
    for (size_t i = 1; i < size.count() / heap::kWordSize; ++i) {
      target[i] = source[i];
    }
  }

  heap::Heap& heap_;
  C& client_;
  Regions& regions_;
  const int64_t failure_interval_;
  std::atomic<int64_t> attempts_ = 0;
  ToSpace to_space_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_RELOCATION_H_
