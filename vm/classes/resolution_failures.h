// A symbolic reference that has failed to link fails the same way ever after
// (JVMS 5.4.3). Of racing threads the first to finish decides, with a result or
// with an error, and it does so under its loader's mutex.

#ifndef TENON_VM_CLASSES_RESOLUTION_FAILURES_H_
#define TENON_VM_CLASSES_RESOLUTION_FAILURES_H_

#include <cstdint>

#include "base/function_ref.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"

namespace tenon::vm {

// Names a constant or a call site of a class.
enum class LinkKey : uintptr_t {};
inline LinkKey KeyOfConstant(uint16_t index) { return LinkKey{index}; }
inline LinkKey KeyOfSite(const Site& site) {
  return LinkKey{Address(&site).value()};
}

// For a thread that has failed to link. If its exception is a LinkageError, it
// gives way to an earlier outcome, or else is remembered. Returns true if
// `is_linked` is, and then there is no exception.
bool SettleFailure(Thread& thread, Class* holder, LinkKey key,
                   FunctionRef<bool()> is_linked);

// For a site that is about to be freed. The world is stopped.
void ForgetFailure(Class* holder, LinkKey key);

bool HasFailed(const Class* holder, LinkKey key);
// Throws, and returns true, if so.
bool RepeatLinkageError(Thread& thread, const Class* holder, LinkKey key);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_RESOLUTION_FAILURES_H_
