#ifndef TENON_COLLECTORS_CONCURRENT_RELOCATION_H_
#define TENON_COLLECTORS_CONCURRENT_RELOCATION_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>

#include "barriers/load_reference_support.h"
#include "base/mutex.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/regions.h"
#include "evacuation/copy_buffer.h"
#include "heap/heap.h"
#include "heap/space.h"

namespace tenon::collectors::concurrent {

// Moves the objects of the collection set, for workers and for the barriers.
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
  using CopyBuffer = evacuation::CopyBuffer;

 public:
  // A thread's room for copies. It leaves fillers behind.
  class Buffer {
   public:
    explicit Buffer(Relocation& relocation) : buffer_(relocation.heap_) {
      buffer_.Open(relocation.space_);
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { buffer_.Close(); }

   private:
    friend Relocation;
    CopyBuffer buffer_;
  };

  Relocation(heap::Heap& heap, C& client, Regions& regions,
             const Options& options)
      : barriers::LoadReferenceSupport<Slot>(heap),
        heap_(heap),
        client_(client),
        regions_(regions),
        failure_interval_(options.evacuation_failure_interval),
        space_(heap, heap::RegionKind::kOld) {}

  // Returns the object's place in to-space.
  [[gnu::always_inline]] Offset Move(Offset from, Buffer& buffer) {
    const heap::Object original = heap_.At(from);
    heap::Header header = original.header();
    if (header.is_claimed()) return PlaceOf(from, header);

    const Bytes size = client_.ShapeOf(header.class_index()).SizeOf(original);
    const Offset to = MayMove(from) ? Allocate(buffer.buffer_, size) : Offset();
    if (to.is_null()) {
      return original.TryReplaceHeader(header, header.SelfForwarded())
                 ? from
                 : PlaceOf(from, header);
    }
    CopyBody(heap_.At(to), original, size);
    heap_.At(to).set_header(header);
    if (original.TryReplaceHeader(header, header.ForwardedTo(to.value()))) {
      return to;
    }
    buffer.buffer_.Undo(to, size);
    return PlaceOf(from, header);
  }

  // Once every object has been claimed, makes the copies walkable. A mutator
  // that is still copying holds its desk, and a later one finds a claim.
  void CloseBuffers() {
    for (Desk& desk : desks_) {
      const MutexLock lock(desk.mutex);
      desk.buffer.reset();
    }
    space_.Reset(heap::Space::kUnlimited);
  }

  void HealObject(heap::Object object) override {
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [this](Slot* slot) { this->Heal(slot); });
  }

 private:
  // Mutators copy few objects, and share a few buffers. So a thread has nothing
  // to retire, and a barrier need not know its thread.
  struct alignas(kCacheLineSize) Desk {
    Mutex mutex;
    std::unique_ptr<Buffer> buffer;
  };
  static constexpr size_t kDesks = 16;

  static Offset PlaceOf(Offset from, heap::Header claimed) {
    return claimed.is_forwarded() ? Offset(claimed.forwardee_offset()) : from;
  }

  Offset Evacuate(Offset from) override TENON_NO_LOCK_ANALYSIS {
    const heap::Header header = heap_.At(from).header();
    if (header.is_claimed()) return PlaceOf(from, header);
    Desk& desk = TakeDesk();
    if (!desk.buffer) desk.buffer = std::make_unique<Buffer>(*this);
    const Offset to = Move(from, *desk.buffer);
    desk.mutex.Unlock();
    return to;
  }

  // Threads differ in their stacks, and so tend to keep to different desks.
  Desk& TakeDesk() TENON_NO_LOCK_ANALYSIS {
    const size_t first =
        Address(__builtin_frame_address(0)).value() / MiB(1).count();
    for (size_t i = first; i < first + kDesks; ++i) {
      if (desks_[i % kDesks].mutex.TryLock()) return desks_[i % kDesks];
    }
    desks_[first % kDesks].mutex.Lock();
    return desks_[first % kDesks];
  }

  // Only to-space gets pinned, so a pin that matters was there from the start.
  bool MayMove(Offset object) {
    if (failure_interval_ != 0 && ++attempts_ % failure_interval_ == 0) {
      return false;
    }
    return !heap_.RegionOf(object).is_pinned();
  }

  Offset Allocate(CopyBuffer& buffer, Bytes size) {
    if (buffer.Fits(size)) [[likely]] {
      buffer.Advance(size);
      return buffer.top() - size;
    }
    const Offset place = buffer.Allocate(size);
    if (!place.is_null()) regions_.StampParsed(place);
    return place;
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
  heap::Space space_;
  std::atomic<int64_t> attempts_ = 0;
  std::array<Desk, kDesks> desks_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_RELOCATION_H_
