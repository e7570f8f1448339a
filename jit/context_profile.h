// What one piece of code saw, for each activation that was inlined into it.
//
// The interpreter's profile of `HashMap.hash` mixes the keys of all maps, and
// is from the program's first moments. So code that lasts is compiled once more
// with *probes*, which count its branches and receivers here, and then again
// from those counts. A method has one set of counts for each chain of calls
// that led to it.

#ifndef TENON_JIT_CONTEXT_PROFILE_H_
#define TENON_JIT_CONTEXT_PROFILE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>

#include "base/mutex.h"
#include "jit/handles.h"

namespace tenon::jit {

// The classes of the objects that one instruction has had, by their indices.
// Threads race for it, so it is only a hint.
struct ClassCounts {
  static constexpr size_t kMostClasses = 6;

  void Note(uint32_t class_index);
  uint32_t Total() const;

  std::array<uint32_t, kMostClasses> indices = {};
  std::array<uint32_t, kMostClasses> counts = {};
  uint32_t others = 0;
  uint32_t nulls = 0;
};

// Any thread may use it. Counters stay where they are, for probes hold their
// addresses.
class ContextProfile {
 public:
  // A chain of inlined calls from the compiled method.
  enum class Context : uint32_t { kRoot, kNone = UINT32_MAX };

  // These make what they do not find.
  Context Enter(Context caller, uint32_t bci, MethodHandle callee);
  uint32_t& EdgeCounter(Context context, uint32_t from_bci, uint32_t to_bci);
  ClassCounts& ClassCounter(Context context, uint32_t bci);

  // `kNone`, or no counts, for what had no probe.
  Context Find(Context caller, uint32_t bci, MethodHandle callee) const;
  uint32_t EdgeCount(Context context, uint32_t from_bci, uint32_t to_bci) const;
  ClassCounts ClassesAt(Context context, uint32_t bci) const;

 private:
  template <typename Last, typename Value>
  using Table = std::map<std::tuple<Context, uint32_t, Last>, Value>;

  mutable Mutex mutex_;
  Table<MethodHandle, Context> contexts_;
  Table<uint32_t, uint32_t> edges_;
  std::map<std::pair<Context, uint32_t>, ClassCounts> classes_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CONTEXT_PROFILE_H_
