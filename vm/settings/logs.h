// The logs that -Xlog turns on. log_options.h sets them.

#ifndef TENON_VM_SETTINGS_LOGS_H_
#define TENON_VM_SETTINGS_LOGS_H_

#include "base/log.h"

namespace tenon::vm {

// They change before there are threads, or while the world is stopped.
struct Logs {
  Log archives;            // cds
  Log classes;             // class+load, class+unload
  Log collections;         // gc, and all that begins with it
  Log collection_details;  // The same, but off if only gc is asked for
  Log redefinitions;       // redefine
  Log safepoints;          // safepoint
  Log trims;               // trimnative
};
constinit inline Logs logs;

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_LOGS_H_
