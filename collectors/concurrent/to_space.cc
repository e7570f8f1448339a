#include "collectors/concurrent/to_space.h"

#include <algorithm>
#include <atomic>

namespace tenon::collectors::concurrent {

namespace {

constexpr Bytes kFirstBuffer = KiB(1);
constexpr size_t kBuffersPerRegion = 16;

constinit std::atomic<uint64_t> last_serial = 0;

}  // namespace

void ToSpace::Open() {
  serial_ = ++last_serial;
  survivors_.Reset(heap::Space::kUnlimited);
}

ToSpace::Buffers& ToSpace::BuffersOfThisThread() const {
  static constinit thread_local struct {
    uint64_t serial = 0;
    Buffers buffers;
  } own;
  if (own.serial != serial_) own = {serial_, {}};
  return own.buffers;
}

heap::Offset ToSpace::AllocateSlowly(Buffer& buffer, Age age, Bytes size) {
  if (buffer.is_exhausted) return {};
  if (IsAlone(size)) return Take(age, size, size).begin;

  const Bytes wanted = std::clamp(Bytes(buffer.next_size), kFirstBuffer,
                                  heap_.region_size() / kBuffersPerRegion);
  const heap::Extent fresh = Take(age, size, wanted);
  buffer.is_exhausted = fresh.empty();
  if (fresh.empty()) return {};
  buffer.rest = {fresh.begin + size, fresh.end};
  buffer.next_size = static_cast<uint32_t>((wanted * 2).count());
  return fresh.begin;
}

heap::Extent ToSpace::Take(Age age, Bytes least, Bytes wanted) {
  const heap::Extent extent =
      (age == Age::kOld ? old_ : survivors_).Take(least, wanted).extent;
  if (extent.empty()) return {};
  const heap::RegionIndex region = heap_.IndexOf(extent.begin);
  regions_.SetAge(region, age);
  regions_.StampUnscanned(region);
  return extent;
}

}  // namespace tenon::collectors::concurrent
