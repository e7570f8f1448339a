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
  static constexpr size_t kChunk = 512;

  static bool IsWorthSplitting(std::span<Slot> slots) {
    return slots.size() > kChunk / 2;
  }

  // Offers the tickets before any chunk is scanned. `arena` must outlive them.
  static void Split(std::span<Slot> slots, size_t workers, Arena& arena,
                    WorkQueue& queue) {
    const auto ticket = static_cast<Task>(
        Address(arena.New<SplitArray>(slots)).value() | kTicketTag);
    const size_t chunks = (slots.size() + kChunk - 1) / kChunk;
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
        array.next_.fetch_add(kChunk, std::memory_order_relaxed);
    if (begin >= array.slots_.size()) return {};
    if (array.slots_.size() - begin <= kChunk) {
      return array.slots_.subspan(begin);
    }
    queue.Push(ticket);
    return array.slots_.subspan(begin, kChunk);
  }

  explicit SplitArray(std::span<Slot> slots) : slots_(slots) {}

 private:
  // Any other task is the address of a slot, and so is even.
  static constexpr uintptr_t kTicketTag = 1;

  const std::span<Slot> slots_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_ARRAY_SPLITTER_H_
