// Touching a part of a mapped file that is gone, or that the disk has no room
// for, raises SIGBUS. Java gets an InternalError instead.
//
// In one of Unsafe's native methods, the C++ frames are dropped and the method
// throws. Compiled code records each instruction that may fault, and is left
// there as at a trap. A leaf that faults declines, and Java code does its work
// again.

#ifndef TENON_VM_SIGNALS_MAPPING_FAULTS_H_
#define TENON_VM_SIGNALS_MAPPING_FAULTS_H_

#include <ucontext.h>

namespace tenon::vm {

struct Thread;

// For the handler of SIGBUS. If Java's access is at fault, changes `context` so
// that the thread can go on, and returns true.
bool RecoverFromMappingFault(ucontext_t& context);

void ThrowMappingFault(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_SIGNALS_MAPPING_FAULTS_H_
