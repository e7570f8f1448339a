// What a barrier needs to know about an access to a reference.

#ifndef TENON_BARRIERS_ACCESS_H_
#define TENON_BARRIERS_ACCESS_H_

#include <cstdint>

namespace tenon::barriers {

enum class Strength : uint8_t { kStrong, kWeak, kPhantom };

enum class Place : uint8_t {
  kHeap,  // A slot inside an object.
  kRoot,  // A slot outside the heap, which the client lists as a root.
};

struct Access {
  Place place = Place::kHeap;
  Strength strength = Strength::kStrong;
  // A load whose result is only compared, and so need not be kept alive.
  bool peek = false;
  // The first store to a field of an instance (not an array) that this thread
  // allocated, with no safepoint since.
  bool initializing = false;

  friend constexpr bool operator==(Access, Access) = default;
};

inline constexpr Access kHeapAccess{};
inline constexpr Access kRootAccess{.place = Place::kRoot};
inline constexpr Access kInitializingAccess{.initializing = true};
inline constexpr Access kWeakAccess{.strength = Strength::kWeak};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_ACCESS_H_
