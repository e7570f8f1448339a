// What agents need of the compiler. It is a part of compiler.h's port.

#ifndef TENON_VM_COMPILER_DEBUGGING_H_
#define TENON_VM_COMPILER_DEBUGGING_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "vm/core/events.h"
#include "vm/core/frame.h"

namespace tenon::vm::compiler {

// Before any Java runs. Archived code, which no debugger was reckoned with, is
// neither used nor kept.
void ExpectDebugger();

// Whether a method may be neither compiled nor inlined. Any thread calls it. It
// reaches no safepoint, and is set once.
inline constinit std::atomic<bool (*)(const Method&)> must_interpret = nullptr;

// Calls `change` with the world stopped and no compilation under way, and then
// invalidates the code that has a method which must be interpreted.
void ChangeWhatIsInterpreted(Thread& thread, FunctionRef<void()> change);

// From now on compiled code catches nothing itself, so every exception is
// unwound by the VM. It is a safepoint, unless `thread` is null because no Java
// has run.
void ReportExceptions(Thread* thread);

// Has each compiled frame become interpreted as control returns to it. The
// thread is the current one, or is stopped or on an errand.
void InterpretFrames(Thread& thread);

// The rest is for a compiled frame of such a thread, or a frozen one. Nothing
// reaches a safepoint. `depth` is as for DescribeFrame.

void InterpretFrame(const Frame& frame);

// An object that the code has not allocated, as it did not escape.
struct AbsentObject {
  Class* klass;
  int32_t length;
};
std::vector<AbsentObject> AbsentObjectsOf(const Frame& frame);
// Gives a blank object for each, in an array, what the frame says it holds.
void FillObjects(const Frame& frame, Ref objects);

// A live one. Nothing, if it is an absent object and `objects` is null. A
// reference has yet to go through LoadRoot.
std::optional<Slot> LocalOf(const Frame& frame, int depth, uint32_t local,
                            Ref objects);

// What a debugger has done to a frame, for when that becomes interpreted.
struct FrameChanges {
  struct Write {
    int depth;
    uint32_t local;
    Slot value;
  };
  Ref objects;  // Filled, or null.
  std::vector<Write> writes;
};
// For the top frame of a watched thread. It reaches no safepoint.
inline constinit std::atomic<FrameChanges (*)(Thread&)> take_frame_changes =
    nullptr;

// A method's machine code.
struct CodeRange {
  const Method* method;
  Address start;
  Bytes size;
};
// The caller is running, and `visit` reaches no safepoint.
void ForEachCodeRange(FunctionRef<void(const CodeRange&)> visit);
inline constinit Event<const CodeRange&> code_range_added;
inline constinit Event<const CodeRange&> code_range_freed;

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_DEBUGGING_H_
