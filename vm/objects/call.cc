#include "vm/objects/call.h"

#include "vm/core/stubs.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {

Slot CallWithArguments(Thread& thread, Method* method) {
  TENON_DCHECK(!thread.has_exception());
  if (!CheckStack(thread)) return {};
  return tenon_call_java(&thread, method);
}

}  // namespace tenon::vm
