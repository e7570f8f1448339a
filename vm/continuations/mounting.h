// Puts a continuation on a thread and takes it off again: the C++ that
// vm/interpreter/x64/continuation_stubs.cc calls.

#ifndef TENON_VM_CONTINUATIONS_MOUNTING_H_
#define TENON_VM_CONTINUATIONS_MOUNTING_H_

#include <cstdint>

#include "base/units.h"
#include "vm/core/metadata.h"
#include "vm/core/mount.h"
#include "vm/core/thread.h"

namespace tenon::vm::continuations {

// The native function of Continuation.enterSpecial. It gives that method and
// doYield their stubs, and calls it again.
Slot EnterThroughStub(Thread& thread, Method* method, Slot* arguments);

// How a mount begins. With neither, it ends at once. It is returned in rax and
// rdx.
struct Beginning {
  Method* to_call = nullptr;
  Bytes to_thaw;
};

// C linkage is for the plain names alone.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" {

// The top frame is that of enterSpecial, and `room` lasts as long.
Beginning tenon_mount(Thread& thread, Mount* room);
// Fills `size` bytes below an entry frame.
void tenon_thaw(Thread& thread, Address exit_frame, Bytes size);
// Control has left the frames on the stack. Returns how much to thaw for their
// result or exception, or 0 if the continuation has ended. Reaches no
// safepoint.
Bytes tenon_find_older_frames(Thread& thread);
// Continuation.doYield. If it leaves, the next mount gives its caller 0.
int32_t tenon_yield(Thread& thread);

// Method entries.
extern const uint8_t tenon_enter_special_entry[];
extern const uint8_t tenon_yield_entry[];

}  // extern "C"
#pragma clang diagnostic pop

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_MOUNTING_H_
