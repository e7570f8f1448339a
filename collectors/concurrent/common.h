#ifndef TENON_COLLECTORS_CONCURRENT_COMMON_H_
#define TENON_COLLECTORS_CONCURRENT_COMMON_H_

#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "collectors/common/collector_log.h"
#include "collectors/concurrent/baton.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/pacer.h"
#include "collectors/concurrent/prefaulter.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// What the cycles share with the mutators' side of the collector.
template <Client C>
struct Common {
  bool WantsCycle() const {
    return heuristics.WantsCycle() || requested_cause != nullptr;
  }

  // A barrier is turned *on* in a pause, because no thread may act under the
  // new rules while another acts under the old. The pause only changes a few
  // words; each thread learns of it, and has its roots dealt with, in an
  // errand.
  void SwitchBarriers(uint8_t off, uint8_t on) {
    relocation.set_flags((relocation.flags() & ~off) | on);
  }
  // A barrier is turned *off* when it makes no difference any more, so threads
  // can learn of that one by one. The handshake then shows that none is still
  // in a slow path, holding what it read before.
  void TurnBarriersOff(uint8_t flags) {
    SwitchBarriers(flags, 0);
    client.Handshake(
        [&](heap::MutatorState& mutator) { relocation.Inform(mutator); });
  }

  void VisitSharedRoots(RootUse use,
                        FunctionRef<void(typename C::Slot*)> visit) {
    client.VisitSharedRoots(use, visit);
    heap.immortals().VisitWrittenSlots(heap.base(), heap.cards(), client,
                                       visit);
  }

  heap::Heap& heap;
  C& client;
  const Options& options;
  Regions regions{heap, options};
  Relocation<C> relocation{heap, client, regions, options};
  Heuristics heuristics{heap, options, MonotonicNanoseconds()};
  Pacer pacer{};
  Prefaulter prefaulter{heap};
  Baton baton{};
  CollectorLog log{options, heap};
  // If not null, the next cycle is a whole one.
  std::atomic<const char*> requested_cause = nullptr;
  // Set when an old marking should make way for a cycle.
  std::atomic<bool> is_slice_over = false;
};

// Steers the workers, in marking and in the later phases alike.
template <Client C>
struct Supervisor {
  static constexpr bool kResumes = true;

  bool ShouldGoOn() const {
    return !common.baton.ShouldYield() &&
           !common.is_slice_over.load(std::memory_order_relaxed);
  }
  void Report(Bytes work) const {
    common.pacer.Report(work);
    if (common.pacer.HasPaidForSlice() &&
        (common.WantsCycle() || IsStressed(common.options))) {
      common.is_slice_over = true;
    }
    if (common.prefaulter.IsDue()) common.prefaulter.AdvanceSparingly();
  }

  Common<C>& common;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_COMMON_H_
