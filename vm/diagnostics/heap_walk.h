// Finding every reachable object, under any collector. It traces from the roots
// through the barriers, as the program would, and so knows nothing of regions.

#ifndef TENON_VM_DIAGNOSTICS_HEAP_WALK_H_
#define TENON_VM_DIAGNOSTICS_HEAP_WALK_H_

#include "base/function_ref.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Visits each object once, weakly reachable ones too. The world is stopped,
// and `visit` reaches no safepoint.
void WalkHeap(FunctionRef<void(Ref)> visit);

}  // namespace tenon::vm

#endif  // TENON_VM_DIAGNOSTICS_HEAP_WALK_H_
