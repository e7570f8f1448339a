// The compiler of a runtime that only interprets.

#include "base/check.h"
#include "vm/compiler/archiving.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/raw_memory.h"
#include "vm/core/method_code.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

void AddFlags(FlagTable& /*flags*/) {}

Mode Initialize(Mode /*mode*/) { return Mode::kInterpretOnly; }

void OnMethodPrepared(MethodCode* code) {
  code->call_budget = INT32_MAX;
  code->loop_budget = INT32_MAX;
}

void OnSessionClosed(const Frame& /*frame*/) {}

VectorSupport SupportForVectors() { return {}; }

void OnMethodArchived(MethodCode* code) { OnMethodPrepared(code); }

bool OnCallBudgetSpent(Thread& /*thread*/, MethodCode* code) {
  OnMethodPrepared(code);
  return false;
}

Address OnLoopBudgetSpent(Thread& /*thread*/, const Frame& frame) {
  OnMethodPrepared(frame.code());
  return {};
}

void OnClassDefined(Thread& /*thread*/, Class* /*klass*/) {}
void OnCallSiteChanged(Thread& /*thread*/, Ref /*call_site*/) {}
void RedefineClasses(Thread& thread, std::span<Class* const> /*classes*/,
                     FunctionRef<void()> redefine) {
  const StoppedWorld stopped(thread, "RedefineClasses");
  redefine();
}
size_t VisitConstants(RootVisitor /*visit*/, size_t /*first*/) { return 0; }
void VisitCallSites(RootVisitor /*visit*/) {}
void VisitRootsOfCode(RootVisitor /*visit*/, Share /*share*/) {}
bool ReviewCode(bool /*is_in_one_pause*/, int /*round*/,
                GroupTest /*is_marked*/, RootVisitor /*visit*/) {
  return false;
}
void FreeUnreviewedCode() {}
void SweepCode(Thread& /*thread*/) {}
void OnThreadDestroyed(Thread& /*thread*/) {}

void OfferArchivedCode(std::string_view /*packed*/) {}
void StartKeepingCode() {}
std::string SaveCode(std::string_view /*newer*/,
                     FunctionRef<bool(const Class&)> /*may_rest_on*/) {
  return "";
}
void ForgetSavedCode() {}
std::string PackCode(std::string_view /*saved*/) { return ""; }
std::string DescribePackedCode(std::string_view /*packed*/) { return "none"; }
CodeUse CodeUseSoFar() { return {.report = "there is no compiler"}; }

Address StubForFaultAt(Address /*pc*/) { return {}; }

// There are no compiled frames.

int64_t Decline() { TENON_UNREACHABLE(); }

Ref ReferenceInLocal(const Frame& /*frame*/, int /*depth*/,
                     uint32_t /*local*/) {
  TENON_UNREACHABLE();
}

CodeOfFrame DescribeCode(const Frame& /*frame*/) { TENON_UNREACHABLE(); }

void OnFrameThawed(const Frame& /*frame*/) { TENON_UNREACHABLE(); }

Ref EnsureToken(Thread& /*thread*/, const Frame& /*frame*/) {
  TENON_UNREACHABLE();
}

bool DescribeFrame(Thread& /*thread*/, const Frame& /*frame*/, int /*depth*/,
                   JavaFrame& /*activation*/) {
  TENON_UNREACHABLE();
}

void VisitFrameRoots(Thread& /*thread*/, const Frame& /*frame*/,
                     RootVisitor /*visit*/) {
  TENON_UNREACHABLE();
}

std::optional<Continuation> Unwind(Thread& /*thread*/, const Frame& /*frame*/) {
  TENON_UNREACHABLE();
}

void WithMethodsInUse(Thread& thread,
                      FunctionRef<void(std::span<const Method* const>)> act) {
  const StoppedWorld stopped(thread, "SweepOldVersions");
  act({});
}

}  // namespace tenon::vm::compiler
