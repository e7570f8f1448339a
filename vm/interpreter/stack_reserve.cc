// Two kinds of call may go on past the stack's limit, into its slack: those of
// a critical section that the JDK marks @ReservedStackAccess, and those that
// clean up. An overflow comes to the deepest finally block with the stack still
// full, or fuller if its frame was deoptimised on the way, and the block has to
// run.

#include <cstdint>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"
#include "vm/interpreter/runtime.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

// More than the interpreter needs in place of any compiled frame.
constexpr Bytes kRoomToCleanUp = KiB(20);
// Cleaning up ends in a critical section, as often as not.
constexpr Bytes kRoomForCriticalSections = kRoomToCleanUp + KiB(8);
// Both are short, so only the newest frames are searched.
constexpr int kMostFrames = 32;

bool CatchesAll(const Method* method, classfile::ExceptionHandler handler) {
  return handler.catch_type_index == 0 ||
         method->holder->pool().ClassNameAt(handler.catch_type_index) ==
             "java/lang/Throwable";
}

bool IsGuardedBy(const classfile::Code& code, uint32_t bci,
                 uint32_t handler_bci) {
  for (const classfile::ExceptionHandler handler : code.exception_table) {
    if (handler.handler_bci == handler_bci && handler.Covers(bci)) return true;
  }
  return false;
}

// Where the handler throws its exception on, or 0.
uint32_t EndOfHandler(const classfile::Code& code, uint32_t handler_bci) {
  for (classfile::Instruction at(code.bytecode, handler_bci);
       at.bci() < code.bytecode.size(); at = at.Next()) {
    if (at.opcode() == classfile::Opcode::kAthrow) return at.bci();
  }
  return 0;
}

// A finally block, or the closing of a resource, is compiled to a copy after
// each stretch of the guarded code, and a last one in a handler that rethrows.
bool IsCleaningUp(const JavaFrame& frame) {
  const classfile::Code* code = frame.method->info->code;
  if (code == nullptr) return false;
  for (const classfile::ExceptionHandler handler : code->exception_table) {
    if (frame.bci >= handler.end_bci && CatchesAll(frame.method, handler) &&
        frame.bci < EndOfHandler(*code, handler.handler_bci) &&
        !IsGuardedBy(*code, frame.bci, handler.handler_bci)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool tenon_may_use_reserve(Method* callee, uintptr_t sp) {
  Thread& thread = *Thread::Current();
  const Bytes excess = thread.overflow_limit - Address(sp);
  if (excess >= kRoomForCriticalSections) return false;
  JavaFrames frames(thread);
  JavaFrame frame = {callee};
  for (int i = 0; i <= kMostFrames; ++i) {
    if (frame.method->Has(VmAnnotation::kReservedStackAccess) ||
        (excess < kRoomToCleanUp && IsCleaningUp(frame))) {
      return true;
    }
    if (!frames.Next(frame)) break;
  }
  return false;
}

}  // namespace tenon::vm
