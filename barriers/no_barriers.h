#ifndef TENON_BARRIERS_NO_BARRIERS_H_
#define TENON_BARRIERS_NO_BARRIERS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "barriers/access.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace tenon::barriers {

// The empty barrier set, and the model for the others: a set is a class with
// these members, made from the heap. It derives from this one and hides the
// operations that it adds to. Its emitter does the same for generated code.
//
// Values have the type of slots. Loads acquire and stores release;
// compare-and-swap and exchange are sequentially consistent.
template <typename Slot>
class NoBarriers {
 public:
  constexpr NoBarriers() = default;
  explicit NoBarriers(heap::Heap&) {}

  // Prepares the barrier fields of a new thread.
  void Attach(heap::MutatorState&) const {}

  Slot Load(Access, const Slot* slot) const {
    return {__atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE)};
  }
  void Store(Access, Slot* slot, Slot value) const {
    __atomic_store_n(&slot->bits, value.bits, __ATOMIC_RELEASE);
  }
  // These two return the slot's old value.
  Slot CompareAndSwap(Access, Slot* slot, Slot expected, Slot desired) const {
    std::atomic_ref(slot->bits)
        .compare_exchange_strong(expected.bits, desired.bits);
    return expected;
  }
  Slot Exchange(Access, Slot* slot, Slot value) const {
    return {std::atomic_ref(slot->bits).exchange(value.bits)};
  }

  // Copies between arrays, which may overlap.
  [[gnu::always_inline]] void Copy(Slot* to, const Slot* from,
                                   size_t count) const {
    MoveWithoutTearing(to, from, count);
  }
  // Copies all but the header into an object that has just been allocated.
  void Clone(heap::Object to, heap::Object from, Bytes size) const {
    MoveWithoutTearing(to.FieldAt<uint64_t>(heap::kWordSize),
                       from.FieldAt<uint64_t>(heap::kWordSize),
                       size.count() / heap::kWordSize - 1);
  }

 private:
  // memmove may copy by bytes, and another thread must never see half of a
  // reference. On x86-64 a wide move keeps each aligned element whole.
  template <typename Element>
  [[gnu::always_inline]] static void MoveWithoutTearing(Element* to,
                                                        const Element* from,
                                                        size_t count) {
    using Wide [[gnu::vector_size(16), gnu::aligned(1)]] = char;
    constexpr size_t kPerMove = sizeof(Wide) / sizeof(Element);
    const auto move_wide = [&](size_t i) {
      *reinterpret_cast<volatile Wide*>(to + i) =
          *reinterpret_cast<const volatile Wide*>(from + i);
    };
    const auto move_one = [&](size_t i) {
      Element element;
      __atomic_load(from + i, &element, __ATOMIC_RELAXED);
      __atomic_store(to + i, &element, __ATOMIC_RELAXED);
    };
    // ThreadSanitizer cannot be told that a wide move is atomic.
    const size_t bulk =
        __has_feature(thread_sanitizer) ? 0 : AlignDown(count, kPerMove);
    const Bytes size = Bytes(sizeof(Element)) * count;
    const bool may_go_up = Address(to) - Address(from) >= size;
    // Where the two are apart, moving some elements twice saves a loop.
    if (may_go_up && Address(from) - Address(to) >= size && count != 0) {
      if (bulk != 0) {
        for (size_t i = 0; i + kPerMove < count; i += kPerMove) move_wide(i);
        return move_wide(count - kPerMove);
      }
      if (count <= 3) {
        move_one(0);
        move_one(count / 2);
        return move_one(count - 1);
      }
    }
    if (may_go_up) {
      for (size_t i = 0; i < bulk; i += kPerMove) move_wide(i);
      for (size_t i = bulk; i < count; ++i) move_one(i);
    } else {
      for (size_t i = count; i > bulk; --i) move_one(i - 1);
      for (size_t i = bulk; i > 0; i -= kPerMove) move_wide(i - kPerMove);
    }
  }
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_NO_BARRIERS_H_
