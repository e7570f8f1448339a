// The roots that belong to no thread and are never unloaded.

#ifndef TENON_VM_CORE_ROOTS_H_
#define TENON_VM_CORE_ROOTS_H_

#include "vm/memory/root.h"

namespace tenon::vm {

// For the collector.
void VisitPermanentRoots(RootVisitor visit);
void VisitWeakRoots(RootVisitor visit);

// Lets a layer above the core, such as JNI, list roots of its own. It is added
// during boot, and lives for ever. Either function may be null.
struct RootProvider {
  void (*visit_strong)(RootVisitor visit) = nullptr;
  void (*visit_weak)(RootVisitor visit) = nullptr;
  RootProvider* next = nullptr;
};

void AddRootProvider(RootProvider& provider);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_ROOTS_H_
