#include "vm/objects/pending_references.h"

#include "base/mutex.h"
#include "vm/core/events.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/universe.h"
#include "vm/memory/memory.h"
#include "vm/memory/young_roots.h"

namespace tenon::vm {
namespace {

// A collector may add while the Reference Handler takes.
constinit Mutex mutex;
constinit std::atomic<uint32_t> additions = 0;

}  // namespace

void AddPendingReferences(Ref first, Ref last) {
  {
    const MutexLock lock(mutex);
    memory::Store(&last.At<HeapSlot>(pinned::Discovered()),
                  universe->pending_references->Get());
    universe->pending_references->Set(first);
    young_roots.Note(universe->pending_references->place());
  }
  ++additions;
  FutexWake(additions);
  events.references_pending.Post();
}

bool HasPendingReferences() {
  return static_cast<bool>(universe->pending_references->Get());
}

Ref TakePendingReferences() {
  const MutexLock lock(mutex);
  const Ref first = universe->pending_references->Get();
  universe->pending_references->Set(nullptr);
  return first;
}

void WaitForPendingReferences(Thread& thread) {
  for (uint32_t seen = additions; !HasPendingReferences(); seen = additions) {
    SafeScope safe(thread);
    FutexWait(additions, seen);
  }
}

}  // namespace tenon::vm
