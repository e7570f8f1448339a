// Function pointers that C can call, each of which stands for a datum.
//
// They come in pairs of pages. The first is filled with copies of the same two
// instructions before it is made executable, and never changes again. Each copy
// finds its own cell, exactly one page further on:
//
//   code   lea r10, [cell]; jmp [r10]
//   cell   the address of tenon_upcall_entry, or of a stub; the datum
//
// No address is used twice, so a stale pointer never reaches another's datum.
// Once all of a pair's cells are freed, it takes no memory and is inaccessible.

#ifndef TENON_VM_FOREIGN_TRAMPOLINES_H_
#define TENON_VM_FOREIGN_TRAMPOLINES_H_

#include "base/units.h"
#include "vm/jni/call_stubs.h"

namespace tenon::vm::foreign {

extern "C" void tenon_upcall_entry();

// Null if the system refuses the memory.
Address MakeTrampoline(jni::UpcallTarget* datum);
// Makes it lead to `stub`, unless it has been freed.
void RedirectTrampoline(Address trampoline, Address stub);
// Returns its datum.
jni::UpcallTarget* FreeTrampoline(Address trampoline);

}  // namespace tenon::vm::foreign

#endif  // TENON_VM_FOREIGN_TRAMPOLINES_H_
