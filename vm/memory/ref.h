// References to Java objects, and the raw view of an object's memory.

#ifndef TENON_VM_MEMORY_REF_H_
#define TENON_VM_MEMORY_REF_H_

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/units.h"
#include "heap/header.h"

namespace tenon::vm {

struct Class;

// These are set once, before the first object exists.
extern Address heap_base;
extern uint32_t heap_slot_size;  // 4, or 8 if the heap has wide references.
extern Class** class_table;      // By the index in an object's header.

inline bool HasWideReferences() { return heap_slot_size == sizeof(uint64_t); }

inline constexpr uint32_t kHeaderSize = 8;
inline constexpr uint32_t kArrayLengthOffset = 8;

constexpr uint32_t ArrayBaseOffset(size_t element_size) {
  return element_size == 8 ? 16 : 12;
}

// A place in the heap that holds a reference. Only the barriers in
// vm/memory/memory.h may read or write it. Its size is `heap_slot_size`, so the
// type stays incomplete.
struct HeapSlot;

inline HeapSlot* SlotAfter(HeapSlot* first, size_t count) {
  return (Address(first) + Bytes(count * heap_slot_size)).As<HeapSlot>();
}

// A raw reference: valid only until the next safepoint. Whatever takes a Thread
// may reach one, unless it says otherwise. To outlive it, see handle.h.
//
// It counts words from the heap's base, and fills 64 bits whatever the size of
// the heap's slots. If those are narrow its upper half is zero, so the barriers
// and the collector can take its lower half for one.
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}  // NOLINT(google-explicit-constructor)
  constexpr explicit Ref(uint64_t bits) : bits_(bits) {}

  constexpr uint64_t bits() const { return bits_; }
  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr bool operator==(const Ref&) const = default;

  Address address() const {
    return heap_base + Bytes(bits_ << heap::kWordShift);
  }
  std::atomic<uint64_t>& header_word() const {
    return *address().As<std::atomic<uint64_t>>();
  }
  heap::Header header() const {
    return heap::Header(header_word().load(std::memory_order_relaxed));
  }
  Class* klass() const { return class_table[header().class_index()]; }

  // A primitive field, or with HeapSlot the place of a reference field.
  template <typename T>
  T& At(size_t offset) const {
    return *(address() + Bytes(offset)).As<T>();
  }

  // Arrays only.
  int32_t length() const { return At<int32_t>(kArrayLengthOffset); }
  template <typename T>
  std::span<T> Elements() const {
    return {&At<T>(ArrayBaseOffset(sizeof(T))), static_cast<size_t>(length())};
  }
  HeapSlot* ElementSlot(size_t index) const {
    // The length takes the room of one.
    return SlotAfter(&At<HeapSlot>(kArrayLengthOffset), index + 1);
  }

 private:
  uint64_t bits_ = 0;
};

// An argument, local variable or result. A long or a double fills one Slot,
// and among arguments and locals is followed by an unused one.
class Slot {
 public:
  constexpr Slot() = default;

  template <typename T>
  static Slot Of(T value) {
    if constexpr (sizeof(T) == 8) {
      return Slot(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, float>) {
      return Slot(std::bit_cast<uint32_t>(value));
    } else {
      return Slot(static_cast<uint32_t>(static_cast<int32_t>(value)));
    }
  }

  template <typename T>
  T As() const {
    if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(bits_);
    } else if constexpr (sizeof(T) == 4) {
      return std::bit_cast<T>(static_cast<uint32_t>(bits_));
    } else {
      return static_cast<T>(static_cast<int32_t>(bits_));
    }
  }

  // For the collector to update, if the slot holds a reference.
  Ref* reference() { return reinterpret_cast<Ref*>(this); }

 private:
  constexpr explicit Slot(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

}  // namespace tenon::vm

#endif  // TENON_VM_MEMORY_REF_H_
