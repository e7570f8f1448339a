#ifndef TENON_COLLECTORS_COMMON_MARKING_END_H_
#define TENON_COLLECTORS_COMMON_MARKING_END_H_

#include <vector>

#include "collectors/common/reference_processor.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"

namespace tenon::collectors {

// What follows when a marking of the whole heap has found all that is strongly
// reachable: steps 3 and 4 of heap/dependents.h, with the weak references
// between them. The world is stopped.
template <heap::Client Client, typename Worker>
void EndMarking(heap::Heap& heap, Client& client,
                evacuation::Crew<Worker>& crew, heap::Marking marking) {
  using Slot = Client::Slot;
  const auto is_marked = [&](const Slot* root) {
    return !crew.leader().SurvivorOf(root->Load(heap.base())).is_null();
  };
  std::vector<Slot*> unmarked;
  const auto note = [&](Slot* root) {
    if (!root->Load(heap.base()).is_null() && !is_marked(root)) {
      unmarked.push_back(root);
    }
  };
  for (int round = 0;
       heap::VisitCachedRoots(client, marking, round, is_marked, note);
       ++round) {
    if (!unmarked.empty()) crew.Revive(unmarked);
    unmarked.clear();
  }
  ReferenceProcessor(heap, client, crew).Run();
  heap::DropDependents(client, is_marked);
}

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_MARKING_END_H_
