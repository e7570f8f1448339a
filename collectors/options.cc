#include "collectors/options.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/os_thread.h"

namespace tenon::collectors {

namespace {

constexpr Bytes kSmallestHeap = MiB(2);
// HotSpot's line between small and large default heaps, about 125 MB. Container
// images are sized by it.
constexpr Bytes kSmallHeap = MiB(96) * 13 / 10;
// What -XX:HeapStartOffset must leave of the reach.
constexpr Bytes kLeastAboveStart = GiB(1);
constexpr int64_t kMostWorkers = 1024;

std::string Show(Bytes size) {
  if (size.AlignDown(MiB(1)) == size) {
    return std::to_string(size / MiB(1)) + "M";
  }
  return std::to_string(size.count()) + " bytes";
}

std::optional<std::string> CheckRanges(const Options& options) {
  struct Range {
    const char* flag;
    int64_t value, low, high;
  };
  for (const auto& [flag, value, low, high] : {
           Range{"ParallelGCThreads", options.workers, 0, kMostWorkers},
           Range{"ConcGCThreads", options.concurrent_workers,
                 Options::kAutomatic, kMostWorkers},
           Range{"InitiatingHeapOccupancyPercent",
                 options.marking_threshold_percentage, Options::kAutomatic,
                 100},
           Range{"MaxGCPauseMillis", options.pause_goal_milliseconds, 1,
                 INT32_MAX},
           Range{"MaxTenuringThreshold", options.max_tenuring_age, 0,
                 heap::Header::kMaxAge + 1},
           Range{"GCIdleMillis", options.idle_milliseconds, 0, INT32_MAX},
           Range{"GCStressInterval", options.stress_interval, 0, INT32_MAX},
           Range{"GCEvacuationFailureInterval",
                 options.evacuation_failure_interval, 0, INT32_MAX},
       }) {
    if (value < low || value > high) {
      return std::string("-XX:") + flag + " must be from " +
             std::to_string(low) + " to " + std::to_string(high) + ", not " +
             std::to_string(value);
    }
  }
  for (const auto& [flag, percentage] : {
           std::pair("MaxRAMPercentage", options.max_memory_percentage),
           std::pair("MinRAMPercentage", options.small_memory_percentage),
           std::pair("InitialRAMPercentage", options.initial_memory_percentage),
       }) {
    if (percentage < 0 || percentage > 100) {
      return absl::StrCat("-XX:", flag, " must be from 0 to 100, not ",
                          percentage);
    }
  }
  return std::nullopt;
}

Bytes ShareOf(Bytes memory, double percentage) {
  return Bytes(static_cast<size_t>(static_cast<double>(memory.count()) *
                                   percentage / 100));
}

Bytes DefaultMaximum(const Options& options) {
  const Bytes memory = AvailableMemory();
  Bytes max = ShareOf(memory, options.small_memory_percentage);
  if (max >= kSmallHeap) {
    max = std::max(ShareOf(memory, options.max_memory_percentage), kSmallHeap);
  }
  if (options.default_heap_limit != Bytes(0)) {
    max = std::min(max, options.default_heap_limit);
  }
  // The rest is for tables, code, stacks and mapped files.
  if (const std::optional<Bytes> limit = AddressSpaceLimit()) {
    max = std::min(max, *limit / 3);
  }
  return max.AlignUp(kHugePageSize);
}

Bytes StartOf(const Options& options) {
  return std::max(options.heap_start.AlignDown(kHugePageSize),
                  heap::Heap::kBottom);
}

std::optional<std::string> ResolveSizes(Options& options, Bytes reach) {
  if (options.heap_start > reach - kLeastAboveStart) {
    return "-XX:HeapStartOffset must be at most " +
           Show(reach - kLeastAboveStart);
  }
  Bytes& max = options.max_heap_size;
  Bytes& initial = options.initial_heap_size;
  const bool is_initial_open = initial == Bytes(0);
  initial = std::max(initial, options.min_heap_size);
  if (max == Bytes(0)) {
    max = std::max(
        {std::min(DefaultMaximum(options), reach), initial, kSmallestHeap});
  }
  if (is_initial_open && options.initial_memory_percentage != 0) {
    const Bytes share =
        ShareOf(AvailableMemory(), options.initial_memory_percentage);
    initial = std::max(initial, std::min(share.AlignUp(kHugePageSize), max));
  }
  if (max > reach) {
    return "The heap size (-Xmx or -Xms) of " + Show(max) +
           " is above the limit of " + Show(reach);
  }
  if (max < kSmallestHeap) {
    return "Too small maximum heap: -Xmx is " + Show(max) +
           ", and the least is " + Show(kSmallestHeap);
  }
  if (options.initial_heap_size > max) {
    return "Initial heap size set to a larger value than the maximum heap "
           "size: -Xms is " +
           Show(options.initial_heap_size) + ", and -Xmx is " + Show(max);
  }
  max = std::min(max, reach - StartOf(options) -
                          heap::Heap::kMaxRegionSize * options.spare_regions);
  options.initial_heap_size = std::min(options.initial_heap_size, max);
  options.young_size = std::min(options.young_size, max);
  return std::nullopt;
}

// No run of regions is more than half empty, so twice the addresses will do.
Bytes ExtraAddresses(const Options& options, Bytes reach) {
  if (AddressSpaceLimit()) return Bytes(0);
  const Bytes needed = StartOf(options) + options.max_heap_size +
                       heap::Heap::kMaxRegionSize * (options.spare_regions + 1);
  return std::min(options.max_heap_size, reach - std::min(reach, needed));
}

}  // namespace

void Options::AddFlags(FlagTable& flags) {
  flags.Add("InitialHeapSize", &initial_heap_size,
            "Memory that the heap may use freely (-Xms)");
  flags.Add("MaxHeapSize", &max_heap_size, "Largest size of the heap (-Xmx)");
  flags.Add("MaxRAMPercentage", &max_memory_percentage,
            "Default -Xmx, as a share of the machine's or cgroup's memory");
  flags.Add("MinRAMPercentage", &small_memory_percentage,
            "The same, if this share is under 125 MB");
  flags.Add("InitialRAMPercentage", &initial_memory_percentage,
            "Default -Xms, as such a share");
  flags.Add("ErgoHeapSizeLimit", &default_heap_limit,
            "Most that the default -Xmx may be");
  flags.Add("MinHeapSize", &min_heap_size, "Least that -Xms may be");
  flags.Add("UseGCOverheadLimit", &gives_up_if_futile,
            "Run out of memory when collections free next to nothing");
  flags.Add("NewSize", &young_size,
            "Fixed size of the young generation (-Xmn)");
  flags.Add("AlwaysPreTouch", &pretouch,
            "Fault the initial heap in at the start");
  flags.Add("UseTransparentHugePages", &huge_pages,
            "Ask for huge pages for the heap");
  flags.Add("ParallelGCThreads", &workers, "Threads that work in a pause");
  flags.Add(
      "ConcurrentMarking", &concurrent_marking,
      "Collect the old generation in steps, before it needs a full collection");
  flags.Add("ConcGCThreads", &concurrent_workers,
            "Threads that mark beside the program; 0 marks in a pause");
  flags.Add("InitiatingHeapOccupancyPercent", &marking_threshold_percentage,
            "Begin marking when this share of the heap is old");
  flags.Add("MaxGCPauseMillis", &pause_goal_milliseconds,
            "Goal that limits the young generation and mixed collections");
  flags.Add("MaxTenuringThreshold", &max_tenuring_age,
            "Most young collections that an object survives unpromoted");
  flags.Add("GCIdleMillis", &idle_milliseconds,
            "Give memory back after so long with hardly any allocation; 0 "
            "never does");
  flags.Add("UseStringDeduplication", &deduplicate,
            "Make equal long-lived strings share their characters");
  flags.Add(
      "GCStressContinuously", &stress_continuously,
      "Testing: run concurrent cycles back to back, and evacuate every region");
  flags.Add("GCStressInterval", &stress_interval,
            "Testing: collect after every so many allocations");
  flags.Add("GCEvacuationFailureInterval", &evacuation_failure_interval,
            "Testing: deny a worker one in so many requests for space");
  flags.Add("LogSerialWork", &logs_serial_work,
            "Add to -Xlog:gc the locks that were taken, and how much of each "
            "young pause was not shared");
  flags.Add("HeapStartOffset", &heap_start,
            "Testing: leave so much of the heap's address range unused");
  flags.Add("VerifyHeap", &verify,
            "Testing: check the heap around each collection, and poison freed "
            "memory");
}

int Options::ParallelWorkers() const {
  if (workers != 0) return static_cast<int>(workers);
  // Memory bandwidth runs out before the processors of a large machine do.
  constexpr int kAllUpTo = 8;
  const int processors = AvailableProcessors();
  return std::min({processors, kAllUpTo + (processors - kAllUpTo) / 2,
                   static_cast<int>(kMostWorkers)});
}

int Options::ConcurrentWorkers() const {
  return concurrent_workers != kAutomatic ? static_cast<int>(concurrent_workers)
                                          : std::max(1, ParallelWorkers() / 4);
}

Bytes NeededReach(const Options& options, bool follows_memory) {
  Bytes size = options.max_heap_size;
  if (size == Bytes(0)) {
    size = std::max({options.initial_heap_size, options.min_heap_size,
                     follows_memory ? DefaultMaximum(options) : Bytes(0)});
  }
  return options.heap_start + std::max(size, kLeastAboveStart);
}

std::variant<std::unique_ptr<heap::Heap>, std::string> CreateHeap(
    Options& options, Bytes reach) {
  if (std::optional<std::string> error = CheckRanges(options)) return *error;
  if (std::optional<std::string> error = ResolveSizes(options, reach)) {
    return *error;
  }
  if ((options.stress_interval != 0 || options.stress_continuously) &&
      options.marking_threshold_percentage == Options::kAutomatic) {
    options.marking_threshold_percentage = 0;
  }
  std::unique_ptr<heap::Heap> heap = heap::Heap::Create({
      .capacity = options.max_heap_size,
      .pretouched = options.pretouch ? options.initial_heap_size : Bytes(0),
      .huge_pages = options.huge_pages,
      .spare_regions = options.spare_regions,
      .extra_addresses = ExtraAddresses(options, reach),
      .start = StartOf(options),
  });
  if (heap == nullptr) {
    return "Could not reserve enough space for a heap of " +
           Show(options.max_heap_size) + ": " + std::strerror(errno);
  }
  return heap;
}

}  // namespace tenon::collectors
