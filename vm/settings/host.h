// How the VM shares its process with a host program and with native libraries.

#ifndef TENON_VM_SETTINGS_HOST_H_
#define TENON_VM_SETTINGS_HOST_H_

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm {

// AddHostFlags explains these.
struct HostOptions {
  bool raise_file_limit = true;
  bool chain_signals = true;
  bool keep_signal_handlers = false;
  bool restore_float_mode = false;
};
HostOptions& host_options();

void AddHostFlags(FlagTable& flags);

// Sets the limits on open files and on the first thread's stack.
void SetProcessLimits();

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_HOST_H_
