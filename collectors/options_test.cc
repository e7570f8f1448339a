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
  EXPECT_EQ(ErrorOf({.max_memory_percentage = "12.5"}), "");
  EXPECT_NE(ErrorOf({.max_memory_percentage = "half"}).find("MaxRAMPercentage"),
            std::string::npos);
  EXPECT_NE(ErrorOf({.workers = -1}).find("ParallelGCThreads"),
            std::string::npos);
}

TEST(Options, AnyNumberOfProcessorsGivesAWorkableNumberOfWorkers) {
  resource_options().processors = int64_t{1} << 32;
  EXPECT_EQ(Options().ParallelWorkers(), 1024);
  EXPECT_EQ(Options().ConcurrentWorkers(), 256);
}

}  // namespace

}  // namespace tenon::collectors
