// The first word of every object.
//
//    63        42 41               11 10  8 7   4  3   2   1   0
//   +------------+-------------------+-----+-----+---+---+---+---+
//   | class index|   identity hash   |  -  | age | S | F | C | L |
//   +------------+-------------------+-----+-----+---+---+---+---+
//
// L (locked), C (contended), the hash and the class index belong to the client.
// The collector carries them along when it moves the object.
//
// F (forwarded) marks the abandoned copy of a moved object, and bits 4 to 41
// then give the new place in words from the heap's base. The class index stays,
// so an abandoned copy still knows its size. S (self-forwarded) marks an object
// that should have moved but stays where it is. F and S together mark a filler:
// a gap between objects, whose size in words is in bits 4 to 41.

#ifndef TENON_HEAP_HEADER_H_
#define TENON_HEAP_HEADER_H_

#include <cstdint>

namespace tenon::heap {

// Objects are made of 8-byte words, and are aligned to one.
inline constexpr int kWordShift = 3;
inline constexpr uint64_t kWordSize = uint64_t{1} << kWordShift;

class Header {
 public:
  static constexpr int kLockedBit = 0;
  static constexpr int kContendedBit = 1;
  static constexpr uint64_t kLocked = uint64_t{1} << kLockedBit;
  static constexpr uint64_t kContended = uint64_t{1} << kContendedBit;
  static constexpr uint64_t kForwarded = uint64_t{1} << 2;
  static constexpr uint64_t kSelfForwarded = uint64_t{1} << 3;

  static constexpr int kAgeShift = 4;
  static constexpr uint32_t kMaxAge = 15;

  static constexpr int kHashShift = 11;
  static constexpr int kHashBits = 31;
  static constexpr uint32_t kHashMask = (uint32_t{1} << kHashBits) - 1;

  static constexpr int kClassShift = 42;
  static constexpr int kClassBits = 22;
  static constexpr uint32_t kMaxClassIndex = (uint32_t{1} << kClassBits) - 1;

  static constexpr int kForwardeeShift = 4;
  static constexpr int kForwardeeBits = kClassShift - kForwardeeShift;

  constexpr explicit Header(uint64_t bits) : bits_(bits) {}

  // The header of a new object.
  static constexpr Header OfClass(uint32_t class_index) {
    return Header(uint64_t{class_index} << kClassShift);
  }

  constexpr uint64_t bits() const { return bits_; }

  constexpr uint32_t class_index() const {
    return static_cast<uint32_t>(bits_ >> kClassShift);
  }

  constexpr bool is_locked() const { return (bits_ & kLocked) != 0; }
  constexpr bool is_contended() const { return (bits_ & kContended) != 0; }

  // Zero means that the object has no hash yet.
  constexpr uint32_t hash() const {
    return static_cast<uint32_t>(bits_ >> kHashShift) & kHashMask;
  }
  constexpr Header WithHash(uint32_t hash) const {
    return Header((bits_ & ~(uint64_t{kHashMask} << kHashShift)) |
                  uint64_t{hash & kHashMask} << kHashShift);
  }

  // The number of young collections that the object has survived.
  constexpr uint32_t age() const {
    return static_cast<uint32_t>(bits_ >> kAgeShift) & kMaxAge;
  }
  // Requires age() < kMaxAge.
  constexpr Header Aged() const {
    return Header(bits_ + (uint64_t{1} << kAgeShift));
  }

  // An old object has this age, and so stays old if it is evacuated.
  constexpr Header Oldest() const {
    return Header(bits_ | uint64_t{kMaxAge} << kAgeShift);
  }

  constexpr bool is_forwarded() const { return (bits_ & kForwarded) != 0; }
  constexpr bool is_self_forwarded() const {
    return (bits_ & kSelfForwarded) != 0;
  }
  // Whether some worker has already decided where the object goes.
  constexpr bool is_claimed() const {
    return (bits_ & (kForwarded | kSelfForwarded)) != 0;
  }

  // Both count bytes from the heap's base.
  constexpr uint64_t forwardee_offset() const {
    return ((bits_ & ~kClassField) >> kForwardeeShift) << kWordShift;
  }
  constexpr Header ForwardedTo(uint64_t offset) const {
    return Header((bits_ & kClassField) |
                  offset << (kForwardeeShift - kWordShift) | kForwarded);
  }

  constexpr Header SelfForwarded() const {
    return Header(bits_ | kSelfForwarded);
  }
  constexpr Header WithoutSelfForwarding() const {
    return Header(bits_ & ~kSelfForwarded);
  }

  static constexpr Header Filler(uint64_t size) {
    return Header(0).ForwardedTo(size).SelfForwarded();
  }
  constexpr bool is_filler() const {
    return is_forwarded() && is_self_forwarded();
  }
  constexpr uint64_t filler_size() const { return forwardee_offset(); }

  friend constexpr bool operator==(Header, Header) = default;

 private:
  static constexpr uint64_t kClassField = ~uint64_t{0} << kClassShift;

  uint64_t bits_;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_HEADER_H_
