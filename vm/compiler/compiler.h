// The VM's whole view of the compiler. Each assembly binds these functions at
// link time, to the JIT or to a version that compiles nothing.

#ifndef TENON_VM_COMPILER_COMPILER_H_
#define TENON_VM_COMPILER_COMPILER_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/core/class_group.h"
#include "vm/core/frame.h"
#include "vm/core/metadata.h"
#include "vm/memory/root.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm::compiler {

enum class Mode : uint8_t {
  kMixed,
  kInterpretOnly,      // -Xint
  kCompileEverything,  // -Xcomp
};

void AddFlags(FlagTable& flags);
// Before Genesis. Returns the mode that is in effect.
Mode Initialize(Mode mode);

// Winds up the budgets of code that is about to run for the first time.
// Reaches no safepoint.
void OnMethodPrepared(MethodCode* code);

// The same for code that goes into an archive, whatever the dumper's own mode.
void OnMethodArchived(MethodCode* code);

// A budget has run out, and the top frame is the method's interpreted one. Both
// wind the budget up again, and neither throws.
//
// The frame is at bci 0, and holds no lock yet. If this returns true, the
// interpreter pops the frame and calls the method's entry with the same
// arguments.
bool OnCallBudgetSpent(Thread& thread, MethodCode* code);
// The frame is at the target of a backward branch. If this returns an entry,
// the interpreter pops the frame and jumps there, with no safepoint between and
// with the frame's locks still on the lock stack. The compiler has by then
// copied what it needs of the frame, to a place that it reaches from r15.
Address OnLoopBudgetSpent(Thread& thread, const Frame& frame);

// The class is in the hierarchy, with its vtable, and `overridden` is set in
// the methods that it overrides; no other thread can get at it yet. Code that
// assumed otherwise must be gone when this returns. The caller holds no Mutex.
void OnClassDefined(Thread& thread, Class* klass);

// A CallSite's target has been changed.
void OnCallSiteChanged(Thread& thread, Ref call_site);

// Calls `redefine` with the world stopped and no compilation under way. It
// gives the classes new bytecode, and may hand their MethodCodes to other
// Methods. All code that was compiled from the old is invalidated.
void RedefineClasses(Thread& thread, std::span<Class* const> classes,
                     FunctionRef<void()> redefine);

// The activation `depth` levels out from the innermost one in a compiled frame.
// Returns false if there are not that many.
bool DescribeFrame(Thread& thread, const Frame& frame, int depth,
                   JavaFrame& activation);
void VisitFrameRoots(Thread& thread, const Frame& frame, RootVisitor visit);
// A live local variable of that activation. Null if its object is virtual.
Ref ReferenceInLocal(const Frame& frame, int depth, uint32_t local);

// For a signal handler. If the instruction at `pc` is a raw access in compiled
// code, this is a stub that throws InternalError from it. The stub is to be
// called with the registers as they are, and `pc` + 1 to return to.
Address StubForFaultAt(Address pc);
// Stands in for a leaf that has faulted, so that the Java method does its work.
int64_t Decline();

// `thread.exception` has reached a compiled frame; the frames that it has left
// are still on the stack. Either says where to go on, taking the exception out
// of the thread if that code does not expect it there; or releases the frame's
// locks and returns nothing.
std::optional<Continuation> Unwind(Thread& thread, const Frame& frame);

// A frame that is frozen in the heap must hold its code's *token*, an object
// that keeps the code and its classes.
struct CodeOfFrame {
  const Root* token;  // Weak, and null if the code has none just now.
  // If it is set as the frame thaws, OnFrameThawed must be called.
  const std::atomic<bool>* is_suspect;
  // Whether this, and the places of its roots, are those of every frame with
  // the same pc. If there is a token, they stay so until the era ends.
  bool goes_with_pc;
};
CodeOfFrame DescribeCode(const Frame& frame);
// Makes a token if need be. Returns null if it throws.
Ref EnsureToken(Thread& thread, const Frame& frame);
void OnFrameThawed(const Frame& frame);

// The objects that code loads from its data table, with no barrier. It skips
// the `first` ones, and returns how many there are; new code's come last.
size_t VisitConstants(RootVisitor visit, size_t first = 0);
// Its other roots.
void VisitCallSites(RootVisitor visit);
// Both kinds, in a pause. They are noted roots: see vm/memory/young_roots.h.
void VisitRootsOfCode(RootVisitor visit, Share share);

// heap::VisitCachedRoots, for all that code keeps alive. It may free code.
bool ReviewCode(bool is_in_one_pause, int round, GroupTest is_marked,
                RootVisitor visit);
// Once no thread can get hold of an unmarked class: frees the code of those.
void FreeUnreviewedCode();
// Frees the retired code if there is a reason to. It is a safepoint.
void SweepCode(Thread& thread);

// The thread is about to be destroyed.
void OnThreadDestroyed(Thread& thread);

// For those who free the old versions of redefined methods. Frees the retired
// code that has no frames. Then calls `act`, with the world stopped and no
// compilation under way, with each method that the remaining code or a waiting
// task names.
void WithMethodsInUse(Thread& thread,
                      FunctionRef<void(std::span<const Method* const>)> act);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_COMPILER_H_
