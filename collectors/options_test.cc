#include "collectors/options.h"

#include <cstdint>
#include <string>
#include <variant>

#include "base/os_thread.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

std::string ErrorOf(Options options) {
  auto result = CreateHeap(options, heap::ScaledSlot::kReach);
  return result.index() == 0 ? "" : std::get<1>(result);
}

TEST(Options, BadOnesAreRefusedByName) {
  EXPECT_EQ(ErrorOf({.max_heap_size = GiB(32)}), "");
  EXPECT_NE(ErrorOf({.max_heap_size = GiB(33)}).find("-Xmx"),
            std::string::npos);
  EXPECT_NE(ErrorOf({.max_heap_size = KiB(1)}).find("-Xmx"), std::string::npos);
  EXPECT_NE(ErrorOf({.initial_heap_size = GiB(2), .max_heap_size = GiB(1)})
                .find("-Xms"),
            std::string::npos);
  EXPECT_EQ(ErrorOf({.max_memory_percentage = 12.5}), "");
  EXPECT_NE(ErrorOf({.max_memory_percentage = 101}).find("MaxRAMPercentage"),
            std::string::npos);
  EXPECT_NE(ErrorOf({.workers = -1}).find("ParallelGCThreads"),
            std::string::npos);
}

TEST(Options, AHeapEndsWithinItsReachWhereverItBegins) {
  for (const Bytes reach : {heap::ScaledSlot::kReach, heap::WideSlot::kReach}) {
    for (const Bytes start : {Bytes(0), reach / 2, reach - GiB(1)}) {
      for (const Bytes size : {MiB(8), reach / 8 * 3, reach}) {
        Options options = {
            .max_heap_size = size, .spare_regions = 2, .heap_start = start};
        const auto heap = std::get<0>(CreateHeap(options, reach));
        EXPECT_GE(heap->BeginOf(heap->first_region()).value(), start.count());
        EXPECT_LE(heap->limit().value(), reach.count());
      }
    }
  }
  EXPECT_NE(ErrorOf({.heap_start = GiB(32)}).find("HeapStartOffset"),
            std::string::npos);
}

TEST(Options, ASmallMachineGivesTheHeapALargerShare) {
  const auto heap_for = [](Bytes memory, Options options) {
    resource_options().memory = memory;
    CreateHeap(options, heap::ScaledSlot::kReach);
    return options.max_heap_size;
  };
  EXPECT_EQ(heap_for(MiB(200), {}), MiB(100));
  EXPECT_EQ(heap_for(MiB(300), {}), MiB(126));
  EXPECT_EQ(heap_for(GiB(1), {}), MiB(256));
  EXPECT_EQ(heap_for(MiB(100), {.small_memory_percentage = 80}), MiB(80));
  EXPECT_EQ(heap_for(GiB(8), {.default_heap_limit = GiB(1)}), GiB(1));
}

TEST(Options, AnyNumberOfProcessorsGivesAWorkableNumberOfWorkers) {
  resource_options().processors = int64_t{1} << 32;
  EXPECT_EQ(Options().ParallelWorkers(), 1024);
  EXPECT_EQ(Options().ConcurrentWorkers(), 256);
}

}  // namespace

}  // namespace tenon::collectors
