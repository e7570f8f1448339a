#ifndef TENON_COLLECTORS_NO_COLLECTOR_H_
#define TENON_COLLECTORS_NO_COLLECTOR_H_

#include <algorithm>
#include <memory>
#include <utility>

#include "base/units.h"
#include "collectors/options.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/mutator_allocator.h"
#include "heap/mutator_state.h"

namespace tenon::collectors {

// Allocates until the heap is full, and needs no barriers. It is also the model
// for other collectors: a collector is a class with these members.
template <heap::Client Client>
class NoCollector {
 public:
  static constexpr const char* kName = "No Collection";
  static constexpr Pool kPools[] = {Pool::Rest("Heap")};
  static constexpr Description kDescription = {kPools, {}};

  // `options` has been through CreateHeap. All three outlive the collector.
  NoCollector(heap::Heap& heap, Client&, const Options& options)
      : heap_(heap), options_(options), allocator_(heap) {}

  // A thread may allocate between these. Neither may overlap a pause.
  void Attach(heap::MutatorState& mutator) { allocator_.Attach(mutator); }
  void Detach(heap::MutatorState& mutator) { allocator_.Retire(mutator); }

  // The slow path of allocation: `size` zeroed bytes, or null if memory has run
  // out. It may collect first. The caller writes the header before its next
  // safepoint.
  heap::Offset Allocate(heap::MutatorState& mutator, Bytes size) {
    return allocator_.TryAllocate(mutator, size);
  }

  // Collects all that it can; `cause` is for the log.
  void Collect(const char* /*cause*/) {}
  // A collector may also have CollectConcurrently(cause, Surplus), which does
  // the same with short pauses only, and returns when it is done.

  // Begins a marking of the whole heap, or helps on the one under way, for the
  // sake of heap/dependents.h. It does not wait for the end.
  void HastenMarking(const char* /*cause*/) {}

  Usage usage() const {
    return {.used = heap_.used(),
            .committed = std::max(heap_.used(), options_.initial_heap_size),
            .max = heap_.capacity()};
  }

 private:
  heap::Heap& heap_;
  const Options& options_;
  heap::MutatorAllocator allocator_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_NO_COLLECTOR_H_
