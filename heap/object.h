// The heap's three kinds of address: where an object is (Offset), its memory
// (Object), and a place that refers to one (the slots).

#ifndef TENON_HEAP_OBJECT_H_
#define TENON_HEAP_OBJECT_H_

#include <atomic>
#include <compare>
#include <cstdint>

#include "base/units.h"
#include "heap/header.h"

namespace tenon::heap {

// A place in a heap, in bytes from its base. No object is at 0, which is null.
class Offset {
 public:
  constexpr Offset() = default;
  constexpr explicit Offset(uint64_t value) : value_(value) {}

  constexpr uint64_t value() const { return value_; }
  constexpr bool is_null() const { return value_ == 0; }
  constexpr Offset AlignUp(Bytes alignment) const {
    return Offset(tenon::AlignUp(value_, alignment.count()));
  }

  constexpr auto operator<=>(const Offset&) const = default;
  constexpr Offset operator+(Bytes b) const {
    return Offset(value_ + b.count());
  }
  constexpr Offset operator-(Bytes b) const {
    return Offset(value_ - b.count());
  }
  constexpr Bytes operator-(Offset o) const { return Bytes(value_ - o.value_); }
  constexpr Offset& operator+=(Bytes b) { return *this = *this + b; }

 private:
  uint64_t value_ = 0;
};

// The half-open range [begin, end).
struct Extent {
  Offset begin;
  Offset end;

  constexpr bool empty() const { return begin == end; }
  constexpr Bytes size() const { return end - begin; }
};

// An object's memory, valid until the object moves.
class Object {
 public:
  constexpr explicit Object(Address address) : address_(address) {}

  constexpr Address address() const { return address_; }
  template <typename T>
  T* FieldAt(size_t offset) const {
    return (address_ + Bytes(offset)).As<T>();
  }

  Header header() const {
    return Header(word().load(std::memory_order_acquire));
  }
  void set_header(Header header) const {
    word().store(header.bits(), std::memory_order_relaxed);
  }
  // On failure, `expected` becomes the header that is there.
  bool TryReplaceHeader(Header& expected, Header desired) const {
    uint64_t bits = expected.bits();
    if (word().compare_exchange_strong(bits, desired.bits(),
                                       std::memory_order_acq_rel)) {
      return true;
    }
    expected = Header(bits);
    return false;
  }

 private:
  std::atomic<uint64_t>& word() const {
    return *address_.As<std::atomic<uint64_t>>();
  }

  Address address_;
};

// Slots are read and written atomically, since marking may run beside mutators.

// A 32-bit count of words from the heap's base.
struct ScaledSlot {
  static constexpr Bytes kReach = Bytes(kWordSize << 32);

  Offset Load(Address /*base*/) const {
    return Offset(uint64_t{__atomic_load_n(&bits, __ATOMIC_RELAXED)}
                  << kWordShift);
  }
  void Store(Address /*base*/, Offset target) {
    __atomic_store_n(&bits, static_cast<uint32_t>(target.value() >> kWordShift),
                     __ATOMIC_RELAXED);
  }

  uint32_t bits;
};

// The same count in 64 bits.
struct WideSlot {
  static constexpr Bytes kReach = Bytes(kWordSize << Header::kForwardeeBits);

  Offset Load(Address /*base*/) const {
    return Offset(__atomic_load_n(&bits, __ATOMIC_RELAXED) << kWordShift);
  }
  void Store(Address /*base*/, Offset target) {
    __atomic_store_n(&bits, target.value() >> kWordShift, __ATOMIC_RELAXED);
  }

  uint64_t bits;
};

// A plain pointer.
struct PointerSlot {
  static constexpr Bytes kReach = Bytes(kWordSize << Header::kForwardeeBits);

  Offset Load(Address base) const {
    const uint64_t address = __atomic_load_n(&bits, __ATOMIC_RELAXED);
    return Offset(address == 0 ? 0 : address - base.value());
  }
  void Store(Address base, Offset target) {
    __atomic_store_n(&bits,
                     target.is_null() ? 0 : base.value() + target.value(),
                     __ATOMIC_RELAXED);
  }

  uint64_t bits;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_OBJECT_H_
