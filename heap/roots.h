#ifndef TENON_HEAP_ROOTS_H_
#define TENON_HEAP_ROOTS_H_

#include <cstddef>

#include "base/function_ref.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"

namespace tenon::heap {

// All the strong roots of a collection: the client's, and one more partition
// for the immortal objects.
template <Client C>
class Roots {
 public:
  Roots(Heap& heap, C& client) : heap_(heap), client_(client) {}

  size_t CountPartitions() const { return client_.CountRootPartitions() + 1; }

  void Visit(size_t partition,
             FunctionRef<void(typename C::Slot*)> visit) const {
    if (partition < client_.CountRootPartitions()) {
      return client_.VisitRoots(partition, visit);
    }
    heap_.immortals().VisitWrittenSlots(heap_.base(), heap_.cards(), client_,
                                        visit);
  }

  // Where a marking begins. See dependents.h.
  void VisitForMarking(size_t partition, RootReader<C> visit) const {
    if (partition < client_.CountRootPartitions()) {
      return VisitMarkingRoots(client_, partition, visit);
    }
    Visit(partition, visit);
  }

 private:
  Heap& heap_;
  C& client_;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_ROOTS_H_
