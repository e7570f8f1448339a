// Letting `jcmd`, `jstack`, `jmap` and `jinfo` attach.
//
// A tool makes the file .attach_pidPID, in the VM's working directory or in
// /tmp, and sends SIGQUIT. The VM then listens on the socket /tmp/.java_pidPID.
// The file, the socket and the peer must all belong to the VM's own user.

#ifndef TENON_VM_MANAGEMENT_ATTACH_H_
#define TENON_VM_MANAGEMENT_ATTACH_H_

#include "vm/core/thread.h"

namespace tenon::vm::management {

// Starts to listen if a tool has asked, and otherwise prints the threads for
// the user. It needs no room in the heap, which is full just when an operator
// asks.
void AnswerQuit(Thread& thread);
void StartListening();
// A killed process with the same number may have left its socket, to which the
// tools would connect without asking.
void RemoveStaleSocket();
// Removes the socket, as the process ends.
void StopListening();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_ATTACH_H_
