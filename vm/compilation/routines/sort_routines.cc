// Quicksort in AVX2 vectors, down to ranges that a sorting network takes. No
// index comes from anything but a count of lanes, so a program that writes to
// the array meanwhile can spoil only the order.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

#include "jit/ir/opcodes.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int64_t kMostSorted = 32 << 10;
constexpr int64_t kMostVectors = 8;  // In a network.

// For each set of lanes, the order of ints that has those lanes first.
template <int kLanes>
constexpr auto kOrders = [] {
  constexpr int kInts = 8;
  std::array<std::array<uint8_t, kInts>, 1 << kLanes> orders = {};
  for (int set = 0; set < 1 << kLanes; ++set) {
    int place = 0;
    for (const int is_in : {1, 0}) {
      for (uint8_t i = 0; i < kInts; ++i) {
        if ((set >> i * kLanes / kInts & 1) == is_in) orders[set][place++] = i;
      }
    }
  }
  return orders;
}();

#pragma clang attribute push([[gnu::target("avx2")]], apply_to = function)

// Which elements go to the front.
enum class Front : uint8_t { kLess, kLessOrEqual };

template <typename T>
class Sorter {
 public:
  static void Sort(T* first, int64_t count) {
    Quicksort(first, count, 2 * std::bit_width(static_cast<uint64_t>(count)));
  }

  // Returns how many are in front.
  //
  // Each vector is ordered and then stored at both ends of what is left to
  // fill. There is room for that, since a group from each end is set aside
  // first, and the next is read from the end that has less room.
  template <Front kFront>
  [[gnu::noinline]] static int64_t Partition(T* first, int64_t count, T pivot) {
    constexpr int64_t kVectors = 4;
    constexpr int64_t kGroup = kVectors * kLanes;
    if (count < 2 * kGroup) return PartitionFew<kFront>(first, count, pivot);
    T* front = first;
    T* back = first + count;
    T* unread = front + kGroup;
    T* unread_end = back - kGroup;
    std::array<T, 3 * kGroup> aside;
    std::memcpy(&aside[0], front, kGroup * sizeof(T));
    std::memcpy(&aside[kGroup], unread_end, kGroup * sizeof(T));
    while (unread_end - unread >= kGroup) {
      const bool reads_front = unread - front <= back - unread_end;
      const T* from = reads_front ? unread : unread_end - kGroup;
      unread += reads_front ? kGroup : 0;
      unread_end -= reads_front ? 0 : kGroup;
      std::array<Vector, kVectors> group;
      for (int64_t i = 0; i < kVectors; ++i) group[i] = At(from + i * kLanes);
#pragma clang loop unroll(full)
      for (const Vector& vector : group) {
        Distribute<kFront>(vector, pivot, front, back);
      }
    }
    std::memcpy(&aside[2 * kGroup], unread, kGroup * sizeof(T));

    // What does not make a vector goes first, so that the last one just fits.
    const int64_t whole = (back - front) / kLanes * kLanes;
    const uint32_t odd = (1U << (back - front - whole)) - 1;
    const Vector rest = At(&aside[whole]);
    const uint32_t set = InFront<kFront>(rest, pivot);
    Store(front, Ordered(rest, set & odd));
    Store(back - kLanes, Ordered(rest, (set | ~odd) % (1 << kLanes)));
    front += std::popcount(set & odd);
    back -= std::popcount(~set & odd);
    for (int64_t at = 0; at < whole; at += kLanes) {
      Distribute<kFront>(At(&aside[at]), pivot, front, back);
    }
    return front - first;
  }

 private:
  static constexpr int kLanes = sizeof(__m256i) / sizeof(T);
  using Vector = T __attribute__((vector_size(sizeof(__m256i))));
  using Mask = decltype(Vector{} < Vector{});
  using Lanes = std::make_integer_sequence<int, kLanes>;

  static Vector At(const T* place) { return LoadVector<Vector>(place); }

  template <Front kFront>
  static uint32_t InFront(Vector vector, T pivot) {
    const Mask mask = kFront == Front::kLess ? vector < pivot : vector <= pivot;
    return kLanes == 8 ? _mm256_movemask_ps(__m256(mask))
                       : _mm256_movemask_pd(__m256d(mask));
  }

  static Vector Ordered(Vector vector, uint32_t set) {
    return Vector(_mm256_permutevar8x32_epi32(
        __m256i(vector),
        _mm256_cvtepu8_epi32(_mm_loadu_si64(&kOrders<kLanes>[set]))));
  }

  template <Front kFront>
  static void Distribute(Vector vector, T pivot, T*& front, T*& back) {
    const uint32_t set = InFront<kFront>(vector, pivot);
    const Vector ordered = Ordered(vector, set);
    Store(front, ordered);
    Store(back - kLanes, ordered);
    front += std::popcount(set);
    back += std::popcount(set) - kLanes;
  }

  template <Front kFront>
  static int64_t PartitionFew(T* first, int64_t count, T pivot) {
    int64_t front = 0;
    for (int64_t at = 0; at < count; ++at) {
      const T element = std::exchange(first[at], first[front]);
      first[front] = element;
      front += kFront == Front::kLess ? element < pivot : element <= pivot;
    }
    return front;
  }

  static Vector Min(Vector a, Vector b) { return a < b ? a : b; }
  static Vector Max(Vector a, Vector b) { return a > b ? a : b; }

  // Batcher's bitonic network. Element i is in lane i / kCount of vector
  // i % kCount, so most of its steps pair whole vectors. This one pairs each i
  // with i ^ kFlip.
  template <int kFlip, size_t kCount, int... kLane>
  [[gnu::always_inline]] static void Exchange(
      std::array<Vector, kCount>& vectors,
      std::integer_sequence<int, kLane...>) {
    constexpr int kLaneFlip = kFlip / kCount;
    constexpr int kUpper = std::bit_floor(unsigned{kLaneFlip});
#pragma clang loop unroll(full)
    for (size_t i = 0; i < kCount; ++i) {
      const size_t j = i ^ kFlip % kCount;
      if (j < i) continue;
      const Vector other =
          __builtin_shufflevector(vectors[j], vectors[j], kLane ^ kLaneFlip...);
      const Vector least = Min(vectors[i], other);
      const Vector most = Max(vectors[i], other);
      vectors[j] = __builtin_shufflevector(
          most, least,
          (kLane ^ kLaneFlip) + ((kLane ^ kLaneFlip) & kUpper ? kLanes : 0)...);
      vectors[i] = __builtin_shufflevector(
          least, most, kLane + (kLane & kUpper ? kLanes : 0)...);
    }
  }

  // Goes on from the step at `kDistance` in the merging of runs of `kSize`.
  template <int kSize = 1, int kDistance = 1, size_t kCount>
  [[gnu::always_inline]] static void Merge(
      std::array<Vector, kCount>& vectors) {
    Exchange<kDistance == kSize ? 2 * kSize - 1 : kDistance>(vectors, Lanes{});
    if constexpr (kDistance > 1) {
      Merge<kSize, kDistance / 2>(vectors);
    } else if constexpr (2 * kSize < int{kCount} * kLanes) {
      Merge<2 * kSize, 2 * kSize>(vectors);
    }
  }

  // The lanes of both in turn, from `kFirst` on.
  template <int kFirst, int... kLane>
  static Vector Zip(Vector a, Vector b, std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(a, b,
                                   kFirst + kLane / 2 + kLane % 2 * kLanes...);
  }

  // There are at least enough for one vector. Those that would reach beyond the
  // end stop there, and have the greatest value for what is loaded twice.
  template <size_t kCount>
  [[gnu::noinline]] static void SortByNetwork(T* first, int64_t count) {
    using Limits = std::numeric_limits<T>;
    constexpr T kGreatest =
        Limits::has_infinity ? Limits::infinity() : Limits::max();
    Mask lanes;
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = lane;
    std::array<Vector, kCount> vectors;
#pragma clang loop unroll(full)
    for (int i = 0; i < int{kCount}; ++i) {
      const int start = std::min(i * kLanes, static_cast<int>(count) - kLanes);
      vectors[i] = lanes >= i * kLanes - start ? At(first + start)
                                               : Vector{} + kGreatest;
    }
    Merge(vectors);
#pragma clang loop unroll(full)
    for (size_t zipped = 1; zipped < kCount; zipped *= 2) {
      const std::array<Vector, kCount> before = vectors;
#pragma clang loop unroll(full)
      for (size_t i = 0; i < kCount / 2; ++i) {
        const Vector& second = before[i + kCount / 2];
        vectors[2 * i] = Zip<0>(before[i], second, Lanes{});
        vectors[2 * i + 1] = Zip<kLanes / 2>(before[i], second, Lanes{});
      }
    }
    const std::array<Vector, kCount> sorted = vectors;
    std::memcpy(first, &sorted, count * sizeof(T));
  }

  static void SortFew(T* first, int64_t count) {
    if (count > int64_t{4} * kLanes) {
      return SortByNetwork<kMostVectors>(first, count);
    }
    if (count > int64_t{2} * kLanes) return SortByNetwork<4>(first, count);
    if (count >= kLanes) return SortByNetwork<2>(first, count);
    for (int64_t end = 1; end < count; ++end) {
      T moving = first[end];
      for (int64_t at = end; at > 0; --at) {
        first[at] = std::max(first[at - 1], moving);
        moving = std::min(first[at - 1], moving);
      }
      first[0] = moving;
    }
  }

  static T Median(T a, T b, T c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  }

  static T ChoosePivot(const T* first, int64_t count) {
    const int64_t step = count / 9;
    const auto of_three = [=](int64_t i) {
      return Median(first[i * step], first[(i + 3) * step],
                    first[(i + 6) * step]);
    };
    return Median(of_three(0), of_three(1), of_three(2));
  }

  static void Quicksort(T* first, int64_t count, int levels) {
    while (count > kMostVectors * kLanes) {
      if (--levels < 0) {
        std::make_heap(first, first + count);
        return std::sort_heap(first, first + count);
      }
      const T pivot = ChoosePivot(first, count);
      int64_t done = Partition<Front::kLess>(first, count, pivot);
      if (done == 0) {
        done = Partition<Front::kLessOrEqual>(first, count, pivot);
      } else {
        Quicksort(first, done, levels);
      }
      first += done;
      count -= done;
    }
    SortFew(first, count);
  }
};

#pragma clang attribute pop

// Calls `work` with the elements from `low` on.
int64_t WithRange(Ref array, int32_t low, int32_t high, int32_t element,
                  auto work) {
  const auto with = [&]<typename T>(T) {
    T* first = Run<T>(array, low, int64_t{high} - low, kMaxStreamedBytes);
    return first == nullptr ? kDeclined : work(first, int64_t{high} - low);
  };
  switch (static_cast<jit::Cell>(element)) {
    case jit::Cell::kInt:
      return with(int32_t{});
    case jit::Cell::kLong:
      return with(int64_t{});
    case jit::Cell::kFloat:
      return with(float{});
    case jit::Cell::kDouble:
      return with(double{});
    default:
      return kDeclined;
  }
}

template <typename T>
int64_t SortIfShort(T* first, int64_t count) {
  if (count > kMostSorted) return kDeclined;
  Sorter<T>::Sort(first, count);
  return 0;
}

}  // namespace

int64_t Sort(Ref array, int32_t low, int32_t high, int32_t element) {
  return WithRange(array, low, high, element, [](auto* first, int64_t count) {
    return SortIfShort(first, count);
  });
}

int64_t SortUnlessRuns(Ref array, int32_t low, int32_t high, int32_t element) {
  return WithRange(array, low, high, element, [](auto* first, int64_t count) {
    constexpr int64_t kRun = 16;
    if (count > 4 * kRun &&
        (std::is_sorted(first, first + kRun) ||
         std::is_sorted(first, first + kRun, std::greater()))) {
      return kDeclined;
    }
    return SortIfShort(first, count);
  });
}

int64_t Partition(Ref array, int32_t low, int32_t high, int32_t first_pivot,
                  int32_t second_pivot, Ref bounds, Extra element) {
  auto* results = Run<int32_t>(bounds, 0, 2);
  if (results == nullptr || first_pivot < low || second_pivot < first_pivot ||
      second_pivot >= high) {
    return kDeclined;
  }
  return WithRange(
      array, low, high, *element,
      [=]<typename T>(T* const first, int64_t count) -> int64_t {
        const T lesser = first[first_pivot - low];
        const T greater = first[second_pivot - low];
        // Two pivots wait at the ends.
        const int64_t waiting = first_pivot == second_pivot ? 0 : 1;
        if (waiting != 0) {
          std::swap(first[0], first[first_pivot - low]);
          std::swap(first[count - 1], first[second_pivot - low]);
        }
        T* const end = first + count - waiting;
        T* lower = first + waiting;
        lower += Sorter<T>::template Partition<Front::kLess>(lower, end - lower,
                                                             lesser);
        T* const upper =
            lower + Sorter<T>::template Partition<Front::kLessOrEqual>(
                        lower, end - lower, greater);
        if (waiting != 0) {
          std::swap(*first, *--lower);
          std::swap(*end, *upper);
        }
        results[0] = static_cast<int32_t>(low + (lower - first));
        results[1] = static_cast<int32_t>(low + (upper - first));
        return 0;
      });
}

}  // namespace tenon::vm::compiler::routines
