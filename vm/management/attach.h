// Letting `jcmd`, `jstack`, `jmap` and `jinfo` attach.
//
// A tool makes the file .attach_pidPID, in the VM's working directory or in
// /tmp, and sends SIGQUIT. The VM then listens on the socket /tmp/.java_pidPID.
// The file, the socket and the peer must all belong to the VM's own user.

#ifndef TENON_VM_MANAGEMENT_ATTACH_H_
#define TENON_VM_MANAGEMENT_ATTACH_H_

namespace tenon::vm::management {

// For SIGQUIT. Returns false if no tool has asked, so that a user has.
bool ListenIfAsked();
void StartListening();
// A killed process with the same number may have left its socket, to which the
// tools would connect without asking.
void RemoveStaleSocket();
// Removes the socket, as the process ends.
void StopListening();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_ATTACH_H_
