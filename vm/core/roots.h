// The roots that belong to no thread and are never unloaded.

#ifndef TENON_VM_CORE_ROOTS_H_
#define TENON_VM_CORE_ROOTS_H_

#include "vm/memory/root.h"

namespace tenon::vm {

// For the collector. Each is the noted roots, which vm/memory/young_roots.h
// explains, and the others. Shares other than the whole are for a pause.
void VisitPermanentRoots(RootVisitor visit, Share share = {});
void VisitWeakRoots(RootVisitor visit, Share share = {});

void VisitNotedRoots(RootVisitor visit, Share share);
void VisitNotedWeakRoots(RootVisitor visit, Share share);
void VisitUnnotedRoots(RootVisitor visit);
void VisitUnnotedWeakRoots(RootVisitor visit);

// Lets a layer above the core, such as JNI, list roots of its own. It is added
// during boot, and lives for ever. Any function may be null.
struct RootProvider {
  // Each young collection visits these, so they should be few.
  void (*visit_strong)(RootVisitor visit) = nullptr;
  void (*visit_weak)(RootVisitor visit) = nullptr;
  void (*visit_noted)(RootVisitor visit, Share share) = nullptr;
  void (*visit_noted_weak)(RootVisitor visit, Share share) = nullptr;
  RootProvider* next = nullptr;
};

void AddRootProvider(RootProvider& provider);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_ROOTS_H_
