#include "collectors/concurrent/placement.h"

#include <sched.h>

namespace tenon::collectors::concurrent {

void Placement::NoteWaker() { waker_ = sched_getcpu(); }

// Barring the processor for a moment moves the thread at once. The system
// refuses that if there is no other.
void Placement::LeaveWaker() {
  const int waker = waker_.exchange(kNone);
  cpu_set_t allowed;
  if (waker == kNone || waker != sched_getcpu() ||
      sched_getaffinity(0, sizeof(allowed), &allowed) != 0) {
    return;
  }
  cpu_set_t others = allowed;
  CPU_CLR(waker, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0) {
    sched_setaffinity(0, sizeof(allowed), &allowed);
  }
}

}  // namespace tenon::collectors::concurrent
