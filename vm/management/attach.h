// Letting `jcmd`, `jstack`, `jmap` and `jinfo` attach.
//
// A tool makes the file .attach_pidPID, in the VM's working directory or in
// /tmp, and sends SIGQUIT. The VM then listens on the socket /tmp/.java_pidPID.
// The file must belong to the VM's own user or to root, as on HotSpot.

#ifndef TENON_VM_MANAGEMENT_ATTACH_H_
#define TENON_VM_MANAGEMENT_ATTACH_H_

#include <sys/types.h>

#include "vm/core/thread.h"

namespace tenon::vm::management {

struct Identity {
  uid_t user;
  gid_t group;
};
// Root, and whoever has both the VM's effective user and its group.
bool IsAdmitted(Identity peer, Identity own);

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
