// Class unloading: the VM's side of heap/dependents.h, which has the steps.
// class_group.h says what keeps a class alive.

#ifndef TENON_VM_CLASSES_UNLOADING_H_
#define TENON_VM_CLASSES_UNLOADING_H_

#include "base/function_ref.h"
#include "vm/core/class_group.h"
#include "vm/memory/root.h"

namespace tenon::vm {

struct Thread;

// Lists a new group as one that can be unloaded. If it has no anchor yet, it
// dies with the pin.
GroupPin MakeUnloadable(ClassGroup& group);

// The group may have gained a class. A program may fill memory with classes and
// hardly touch its heap, so this asks for a marking now and then.
void NoteGrowth(Thread& thread, ClassGroup& group);

// Unloads what can be unloaded, and collects the whole heap.
void CollectEverything(Thread& thread);

// The rest is for the collector, one call or set of shares at a time. The
// mutators may be running, but for the one whose roots are visited.

// All but the threads' and the constants of compiled code.
void VisitGlobalRoots(RootVisitor visit);
// A part of those, which are noted: see vm/memory/young_roots.h.
void VisitUnloadableRoots(RootVisitor visit, Share share);
// A marking begins with fewer, and finds the groups that are alive.
void VisitGlobalMarkingRoots(RootVisitor visit, Share share = {});
void VisitMarkingRoots(Thread& thread, RootVisitor visit);
// For a ClassLoader or a mirror: the roots of the group that it anchors, if
// any. Many workers may call this at once.
void VisitAnchoredRoots(Ref object, RootVisitor visit);

void DropDeadGroups(GroupTest is_marked);
void FreeDroppedGroups();

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_UNLOADING_H_
