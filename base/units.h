// Sizes and addresses, as types that cannot be mixed up.

#ifndef TENON_BASE_UNITS_H_
#define TENON_BASE_UNITS_H_

#include <compare>
#include <cstddef>
#include <cstdint>

namespace tenon {

// `alignment` is a power of two, here and below.
template <typename T>
constexpr T AlignUp(T value, size_t alignment) {
  return static_cast<T>((value + alignment - 1) & ~(alignment - 1));
}
template <typename T>
constexpr T AlignDown(T value, size_t alignment) {
  return static_cast<T>(value & ~(alignment - 1));
}

class Bytes {
 public:
  constexpr Bytes() = default;
  constexpr explicit Bytes(size_t count) : count_(count) {}

  constexpr size_t count() const { return count_; }
  constexpr Bytes AlignUp(Bytes alignment) const {
    return Bytes(tenon::AlignUp(count_, alignment.count_));
  }
  constexpr Bytes AlignDown(Bytes alignment) const {
    return Bytes(tenon::AlignDown(count_, alignment.count_));
  }

  constexpr auto operator<=>(const Bytes&) const = default;
  constexpr Bytes operator+(Bytes b) const { return Bytes(count_ + b.count_); }
  constexpr Bytes operator-(Bytes b) const { return Bytes(count_ - b.count_); }
  constexpr Bytes operator*(size_t n) const { return Bytes(count_ * n); }
  constexpr Bytes operator/(size_t n) const { return Bytes(count_ / n); }
  constexpr size_t operator/(Bytes b) const { return count_ / b.count_; }
  constexpr Bytes& operator+=(Bytes b) { return *this = *this + b; }
  constexpr Bytes& operator-=(Bytes b) { return *this = *this - b; }

 private:
  size_t count_ = 0;
};

constexpr Bytes KiB(size_t count) { return Bytes(count << 10); }
constexpr Bytes MiB(size_t count) { return Bytes(count << 20); }
constexpr Bytes GiB(size_t count) { return Bytes(count << 30); }

inline constexpr Bytes kPageSize = KiB(4);
inline constexpr Bytes kHugePageSize = MiB(2);
inline constexpr size_t kCacheLineSize = 64;

// A place in the process's address space, with no claim about what is there.
class Address {
 public:
  constexpr Address() = default;
  constexpr explicit Address(uintptr_t value) : value_(value) {}
  explicit Address(const volatile void* pointer)
      : value_(reinterpret_cast<uintptr_t>(pointer)) {}

  constexpr uintptr_t value() const { return value_; }
  constexpr bool is_null() const { return value_ == 0; }
  template <typename T = void>
  T* As() const {
    return reinterpret_cast<T*>(value_);
  }
  constexpr Address AlignUp(Bytes alignment) const {
    return Address(tenon::AlignUp(value_, alignment.count()));
  }
  constexpr Address AlignDown(Bytes alignment) const {
    return Address(tenon::AlignDown(value_, alignment.count()));
  }

  constexpr auto operator<=>(const Address&) const = default;
  constexpr Address operator+(Bytes b) const {
    return Address(value_ + b.count());
  }
  constexpr Address operator-(Bytes b) const {
    return Address(value_ - b.count());
  }
  constexpr Bytes operator-(Address a) const {
    return Bytes(value_ - a.value_);
  }
  constexpr Address& operator+=(Bytes b) { return *this = *this + b; }
  constexpr Address& operator-=(Bytes b) { return *this = *this - b; }

 private:
  uintptr_t value_ = 0;
};

}  // namespace tenon

#endif  // TENON_BASE_UNITS_H_
