#include "vm/management/verbosity.h"

#include "absl/strings/str_cat.h"
#include "vm/memory/statistics.h"
#include "vm/settings/log_options.h"

namespace tenon::vm::management {

bool IsVerbose(Verbose which) {
  return IsLoggedOnStandardOutput(which == Verbose::kClasses ? "class,load"
                                                             : "gc");
}

void SetVerbose(Thread& thread, Verbose which, bool is_on) {
  const StoppedWorld stopped(thread, "SetVerbose");
  ConfigureLog(absl::StrCat(which == Verbose::kClasses ? "class+load" : "gc",
                            is_on ? "=info" : "=off"));
  memory::RefreshLogs();
}

}  // namespace tenon::vm::management
