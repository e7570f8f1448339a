// Threads that take memory at once get disjoint pieces, lose none, and take no
// lock for it.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "base/mutex.h"
#include "gtest/gtest.h"
#include "heap/heap.h"
#include "heap/space.h"
#include "heap/taken_regions.h"

namespace tenon::heap {
namespace {

constexpr size_t kThreads = 8;

template <typename Work>
void OnEachThread(const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (size_t i = 0; i < kThreads; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Contention, ThreadsUseUpASpaceExactlyAndWithoutALock) {
  static std::atomic<int> locks = 0;
  constexpr uint32_t kBudget = 100;
  const auto heap = Heap::Create({.capacity = MiB(32)});
  Space space(*heap, RegionKind::kEden);
  space.Reset(kBudget);
  std::vector<std::vector<Extent>> pieces(kThreads);
  Mutex::Observe([](const void* /*site*/) { ++locks; });
  OnEachThread([&](size_t thread) {
    for (Extent piece;
         !(piece = space.Take(Bytes(kCardSize), KiB(1 + thread)).extent)
              .empty();) {
      pieces[thread].push_back(piece);
    }
  });
  Mutex::Observe(nullptr);
  EXPECT_EQ(locks, 0);

  std::vector<Extent> all;
  for (const auto& own : pieces) all.insert(all.end(), own.begin(), own.end());
  std::ranges::sort(all, {}, &Extent::begin);
  Bytes total;
  for (Offset end; const Extent& piece : all) {
    ASSERT_GE(piece.begin, end);
    end = piece.end;
    total += piece.size();
  }
  EXPECT_EQ(total, heap->region_size() * kBudget);
}

TEST(Contention, NoRegionIsInTwoRunsAndAllComeBack) {
  constexpr RegionIndex kFirst = 3;
  constexpr RegionIndex kEnd = 300;
  TakenRegions taken;
  taken.Initialize(kFirst, kEnd);
  std::vector<std::atomic<int>> owners(kEnd);
  OnEachThread([&](size_t thread) {
    for (uint32_t turn = 0; turn < 5000; ++turn) {
      const auto length =
          static_cast<uint32_t>(1 + (size_t{7} * turn + thread) % 90);
      const auto first = taken.Take(length, kEnd);
      if (!first) continue;
      for (uint32_t i = 0; i < length; ++i) ASSERT_EQ(++owners[*first + i], 1);
      for (uint32_t i = 0; i < length; ++i) --owners[*first + i];
      taken.GiveBack(*first, length);
    }
  });
  EXPECT_EQ(taken.Take(kEnd - kFirst, kEnd), kFirst);
}

}  // namespace
}  // namespace tenon::heap
