// What a collector tells a monitoring tool about itself.

#ifndef TENON_COLLECTORS_ACTIVITY_H_
#define TENON_COLLECTORS_ACTIVITY_H_

#include <cstdint>
#include <span>

#include "heap/heap.h"

namespace tenon::collectors {

// The regions of some kinds.
struct Pool {
  template <typename... Kinds>
  static constexpr Pool Of(const char* name, Kinds... kinds) {
    return {name, ((1U << static_cast<int>(kinds)) | ...)};
  }
  // Whatever the pools before it do not hold.
  static constexpr Pool Rest(const char* name) { return {name, ~0U}; }

  bool Holds(heap::RegionKind kind) const {
    return (kinds >> static_cast<int>(kind) & 1) != 0;
  }

  const char* name;
  uint32_t kinds;
};

// Work that is counted and timed by itself, such as the young collections.
struct Activity {
  const char* kind;  // How the kinds that the observer is told of begin.
  const char* name;
  const char* action;  // Tools know "end of minor GC", "end of major GC",
                       // "end of GC pause" and "end of GC cycle".
};

// A collector's `kDescription`. New objects go to the first pool, and those
// that live long end in the last.
struct Description {
  std::span<const Pool> pools;
  std::span<const Activity> activities;
};

// A piece of work that has ended, as the log has it.
struct Work {
  enum class Style : uint8_t {
    kPause,  // A collection that stopped the world from start to end.
    kCycle,  // One that ran beside the mutators.
    kStep,   // A pause that is no collection by itself.
  };

  Style style = Style::kPause;
  uint64_t id = 0;  // A step within a cycle has the cycle's.
  const char* name = "";
  const char* cause = "";
  int64_t nanoseconds = 0;
  // All zero if it frees nothing by itself.
  Bytes used_before = Bytes(0);
  Bytes used_after = Bytes(0);
  Bytes committed = Bytes(0);
  uint32_t tenuring_age = 0;  // Of the young collection after this one.
};

// Is told of the work, from any thread. One activity's work does not overlap
// itself, but a pause may lie within a cycle. The strings are literals.
class Observer {
 public:
  virtual void OnBegin(const char* kind) = 0;
  virtual void OnEnd(const char* kind, const char* cause) = 0;
  // For every piece, whether or not it belongs to an activity.
  virtual void OnWork(const Work& /*work*/) {}

 protected:
  ~Observer() = default;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_ACTIVITY_H_
