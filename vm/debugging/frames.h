// Reading and changing the frames of the current thread, or of a suspended one.
//
// A compiled frame cannot be changed where it is. So it is marked to become
// interpreted when control returns to it, and what was written waits in the
// thread's record until then. So do the objects that the code had not
// allocated, once a debugger has looked at one.

#ifndef TENON_VM_DEBUGGING_FRAMES_H_
#define TENON_VM_DEBUGGING_FRAMES_H_

#include <jvmti.h>

#include <cstdint>

#include "vm/compiler/debugging.h"
#include "vm/core/handle.h"
#include "vm/debugging/records.h"

namespace tenon::vm::debugging {

struct Variable {
  Handle java_thread;
  jint depth;
  jint slot;       // kReceiver for `this`, which a native method has too.
  BasicType type;  // kInt stands for the narrower types as well.
};
inline constexpr jint kReceiver = INT32_MIN;

// Each is a safepoint.
jvmtiError ReadLocal(Thread& current, const Variable& variable,
                     HeldValue& value);
jvmtiError WriteLocal(Thread& current, const Variable& variable,
                      HeldValue value);
jvmtiError NotifyFramePop(Thread& current, const Environment& env,
                          Handle java_thread, jint depth);
jvmtiError ClearFramePops(Thread& current, const Environment& env,
                          Handle java_thread);

// These take effect as the thread runs on.
jvmtiError PopFrame(Thread& current, Handle java_thread);
jvmtiError ForceEarlyReturn(Thread& current, Handle java_thread, BasicType type,
                            HeldValue result);
jvmtiError ThrowIn(Thread& current, Handle java_thread, Handle exception);

// For compiler::take_frame_changes.
compiler::FrameChanges TakeFrameChanges(Thread& thread);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_FRAMES_H_
