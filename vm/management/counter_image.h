// Counters in the form that `jps` and `jstat` read: version 2.0 of the JDK's
// instrumentation buffer. After a header come entries, each with its name.

#ifndef TENON_VM_MANAGEMENT_COUNTER_IMAGE_H_
#define TENON_VM_MANAGEMENT_COUNTER_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/units.h"

namespace tenon::vm::management {

struct Counter {
  // Both have the format's numbers.
  enum class Unit : uint8_t {
    kNone = 1,
    kBytes,
    kTicks,
    kEvents,
    kText,
    kHertz
  };
  enum class Change : uint8_t { kNever = 1, kUpwards, kAny };

  std::string name;
  std::variant<int64_t, std::string> value;
  Unit unit;
  Change change;
};

class CounterImage {
 public:
  CounterImage(std::span<const Counter> constants,
               std::span<const Counter> changing);

  // Whole pages.
  const std::string& bytes() const { return bytes_; }

  // Gives a copy of the bytes new values of the same changing counters. A
  // reader never sees half a number.
  void Update(Address copy, std::span<const Counter> changing) const;

 private:
  // Returns where its value is.
  size_t Append(const Counter& counter);

  std::string bytes_;
  std::vector<size_t> offsets_;
};

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_COUNTER_IMAGE_H_
