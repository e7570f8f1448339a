#ifndef TENON_COLLECTORS_OPTIONS_H_
#define TENON_COLLECTORS_OPTIONS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "base/flag_table.h"
#include "base/log.h"
#include "base/units.h"
#include "collectors/activity.h"
#include "heap/heap.h"

namespace tenon::collectors {

// What a user can say about memory. A size or count of zero leaves the choice
// to the collector. AddFlags explains each field.
struct Options {
  // Where zero has a meaning of its own.
  static constexpr int64_t kAutomatic = -1;

  Bytes initial_heap_size;
  Bytes max_heap_size;
  Bytes young_size;
  bool pretouch = false;
  bool huge_pages = true;
  int64_t workers = 0;
  bool concurrent_marking = true;
  int64_t concurrent_workers = kAutomatic;
  int64_t marking_threshold_percentage = kAutomatic;
  int64_t pause_goal_milliseconds = 200;
  int64_t max_tenuring_age = heap::Header::kMaxAge;
  int64_t idle_milliseconds = 10'000;
  bool deduplicate = false;
  uint32_t spare_regions = 0;  // See heap::Heap::Config.
  bool gives_up_if_futile = true;
  double max_memory_percentage = 25;
  double small_memory_percentage = 50;
  double initial_memory_percentage = 0;
  Bytes default_heap_limit;
  Bytes min_heap_size;

  int64_t stress_interval = 0;
  int64_t evacuation_failure_interval = 0;
  bool stress_continuously = false;
  bool verify = false;
  bool logs_serial_work = false;
  Bytes heap_start;

  // A line for each pause, and more lines for its phases.
  Log log;
  Log detail_log;
  Observer* observer = nullptr;

  void AddFlags(FlagTable& flags);

  // What the flags say, or else what suits the machine.
  int ParallelWorkers() const;
  int ConcurrentWorkers() const;

  double pause_goal_nanoseconds() const {
    return static_cast<double>(pause_goal_milliseconds) * 1e6;
  }
};

// The reach that the heap needs to be as large as was asked. The machine's
// memory counts only if `follows_memory`; otherwise a default size gives way.
Bytes NeededReach(const Options& options, bool follows_memory);

// Fills in the defaults from the machine, and reserves a heap whose offsets are
// below `reach`. Returns it, or what is wrong.
std::variant<std::unique_ptr<heap::Heap>, std::string> CreateHeap(
    Options& options, Bytes reach);

// What a collection that was asked for does with the memory that it frees.
enum class Surplus : uint8_t { kKeep, kReturn };

// In the terms of Runtime.totalMemory and its kin.
struct Usage {
  Bytes used;
  // What the heap may use before it next decides whether to grow.
  Bytes committed;
  Bytes max;
  uint64_t collections = 0;
  int64_t pause_nanoseconds = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_OPTIONS_H_
