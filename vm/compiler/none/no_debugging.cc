// With no compiled code, a debugger needs nothing of the compiler.

#include "base/check.h"
#include "vm/compiler/debugging.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

void ExpectDebugger() {}

void ChangeWhatIsInterpreted(Thread& thread, FunctionRef<void()> change) {
  const StoppedWorld stopped(thread, "ChangeBreakpoints");
  change();
}

void ReportExceptions(Thread* /*thread*/) {}
void InterpretFrames(Thread& /*thread*/) {}

void InterpretFrame(const Frame& /*frame*/) { TENON_UNREACHABLE(); }

std::vector<AbsentObject> AbsentObjectsOf(const Frame& /*frame*/) {
  TENON_UNREACHABLE();
}

void FillObjects(const Frame& /*frame*/, Ref /*objects*/) {
  TENON_UNREACHABLE();
}

std::optional<Slot> LocalOf(const Frame& /*frame*/, int /*depth*/,
                            uint32_t /*local*/, Ref /*objects*/) {
  TENON_UNREACHABLE();
}

void ForEachCodeRange(FunctionRef<void(const CodeRange&)> /*visit*/) {}

}  // namespace tenon::vm::compiler
