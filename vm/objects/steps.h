// Work on a huge array is done in steps, so that it holds up no safepoint.

#ifndef TENON_VM_OBJECTS_STEPS_H_
#define TENON_VM_OBJECTS_STEPS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Either takes some tens of microseconds. A reference may need a barrier.
inline constexpr size_t kBytesPerStep = size_t{256} << 10;
inline constexpr size_t kReferencesPerStep = size_t{8} << 10;

inline size_t ElementsPerStep(const Shape& array) {
  return array.kind == Shape::Kind::kReferenceArray
             ? kReferencesPerStep
             : kBytesPerStep >> array.element_shift;
}

enum class Direction : uint8_t { kUp, kDown };

// Covers [0, count) with calls of `work(first, length)`, and polls between
// them: each has to find its objects anew, from handles.
template <typename Work>
void InSteps(Thread& thread, size_t count, size_t step, const Work& work,
             Direction direction = Direction::kUp) {
  for (size_t done = 0; done < count; done += step) {
    if (done != 0) thread.Poll();
    const size_t length = std::min(step, count - done);
    work(direction == Direction::kUp ? done : count - done - length, length);
  }
}

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_STEPS_H_
