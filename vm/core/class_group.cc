#include "vm/core/class_group.h"

#include "base/mutex.h"

namespace tenon::vm {
namespace {

constinit Mutex dependencies_mutex;

}  // namespace

void ClassGroup::DependOn(const ClassGroup& other) {
  if (!other.is_unloadable || &other == this) return;
  MutexLock lock(dependencies_mutex);
  if (dependencies.Find(&other) != nullptr) return;
  dependencies.Insert(arena, &other, &other);
  Keep(other.anchor.load()->Get());
}

const Symbol* ClassGroup::KeepSymbol(HeldSymbol symbol) {
  const Symbol* kept = symbol.Detach();
  if (!is_unloadable) return kept;
  MutexLock lock(dependencies_mutex);
  kept_symbols = arena.New<KeptSymbol>(KeptSymbol{kept, kept_symbols});
  return kept;
}

GroupPin::GroupPin(ClassGroup& group) {
  if (!group.is_unloadable) return;
  group_ = &group;
  ++group.pins;
}

GroupPin::~GroupPin() {
  if (group_ == nullptr) return;
  // A concurrent marking may not have come by the pin yet.
  Revive(*group_);
  --group_->pins;
}

// A weak load tells a concurrent marking of the object, or else finds it dead.
bool Revive(const ClassGroup& group) {
  if (!group.is_unloadable) return true;
  const Root* anchor = group.anchor;
  // In this order: weak loads stop denying the dead once they are dropped.
  return anchor != nullptr && anchor->GetWeak() && !group.is_dropped;
}

}  // namespace tenon::vm
