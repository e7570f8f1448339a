#include "heap/snapshot.h"

#include <utility>

namespace tenon::heap {

void Snapshot::MarkAndList(Offset object) {
  if (!marks_.TryMark(object)) return;
  MutexLock lock(mutex_);
  kept_.push_back(object);
}

std::vector<Offset> Snapshot::TakeKept() {
  MutexLock lock(mutex_);
  return std::exchange(kept_, {});
}

}  // namespace tenon::heap
