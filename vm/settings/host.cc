#include "vm/settings/host.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/flag_table.h"
#include "base/os_thread.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

constinit HostOptions host;

}  // namespace

HostOptions& host_options() { return host; }

void AddHostFlags(FlagTable& flags) {
  flags.Add("MaxFDLimit", &host.raise_file_limit,
            "Raises the soft limit on open files to the hard one.");
  flags.Add("UseSignalChaining", &host.chain_signals,
            "Passes the signals that are not the VM's to the host's handlers.");
  flags.Add("AllowUserSignalHandlers", &host.keep_signal_handlers,
            "Leaves in place the handlers that the host has installed.");
  flags.Add("RestoreMXCSROnJNICalls", &host.restore_float_mode,
            "Resets the floating-point mode after each call of native code.");
}

void SetProcessLimits() {
  if (rlimit files; host.raise_file_limit &&
                    getrlimit(RLIMIT_NOFILE, &files) == 0 &&
                    files.rlim_cur < files.rlim_max) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Bytes& first_stack = resource_options().first_stack;
  first_stack = std::max(first_stack, options().stack_size);
}

}  // namespace tenon::vm
