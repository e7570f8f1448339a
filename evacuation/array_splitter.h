#ifndef TENON_EVACUATION_ARRAY_SPLITTER_H_
#define TENON_EVACUATION_ARRAY_SPLITTER_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "evacuation/work_queues.h"

namespace tenon::evacuation {

// A long run of slots that several workers scan together.
//
// Queueing every chunk would flood the queues. Instead there is at most one
// ticket for each worker. Whoever holds a ticket claims the next chunk by an
// atomic add, and keeps the ticket while chunks remain. The cursor is here and
// not in the array, so evacuation, card scanning and marking can all split.
template <typename Slot>
class SplitArray {
 public:
  // Short chunks balance the load. Long ones keep workers off each other's
  // cache lines, and let the processor's own prefetching get up to speed.
  static constexpr size_t kShortestChunk = 256;
  static constexpr size_t kLongestChunk = 4096;

  static bool IsWorthSplitting(std::span<Slot> slots) {
    return slots.size() > kShortestChunk;
  }

  // Offers the tickets before any chunk is scanned. `arena` must outlive them.
  // With a `source`, the slots are yet to be copied from there, and that is
  // shared as well.
  static void Split(std::span<Slot> slots, size_t workers, Arena& arena,
                    WorkQueue& queue, const Slot* source = nullptr) {
    constexpr size_t kChunksPerWorker = 4;
    const size_t chunk = std::clamp(
        AlignUp(slots.size() / (workers * kChunksPerWorker), kShortestChunk),
        kShortestChunk, kLongestChunk);
    const auto ticket = static_cast<Task>(
        Address(arena.New<SplitArray>(slots, source, chunk)).value() |
        kTicketTag);
    const size_t chunks = (slots.size() + chunk - 1) / chunk;
    queue.Offer(ticket, std::min(chunks, workers) - 1);
    queue.Push(ticket);
  }

  static bool IsTicket(Task task) {
    return (static_cast<uintptr_t>(task) & kTicketTag) != 0;
  }

  // The next chunk, which is empty if others have taken them all.
  static std::span<Slot> Redeem(Task ticket, WorkQueue& queue) {
    auto& array =
        *Address(static_cast<uintptr_t>(ticket) - kTicketTag).As<SplitArray>();
    const size_t begin =
        array.next_.fetch_add(array.chunk_, std::memory_order_relaxed);
    if (begin >= array.slots_.size()) return {};
    std::span<Slot> chunk = array.slots_.subspan(begin);
    if (chunk.size() > array.chunk_) {
      chunk = chunk.first(array.chunk_);
      queue.Push(ticket);
    }
    if (array.source_ != nullptr) {
      std::copy_n(array.source_ + begin, chunk.size(), chunk.data());
    }
    return chunk;
  }

  SplitArray(std::span<Slot> slots, const Slot* source, size_t chunk)
      : slots_(slots), source_(source), chunk_(chunk) {}

 private:
  // Any other task is the address of a slot, and so is even.
  static constexpr uintptr_t kTicketTag = 1;

  const std::span<Slot> slots_;
  const Slot* const source_;
  const size_t chunk_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_ARRAY_SPLITTER_H_
