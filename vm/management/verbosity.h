// The logs that a management bean can turn on and off, on standard output.

#ifndef TENON_VM_MANAGEMENT_VERBOSITY_H_
#define TENON_VM_MANAGEMENT_VERBOSITY_H_

#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm::management {

enum class Verbose : uint8_t { kClasses, kCollections };

bool IsVerbose(Verbose which);
// It stops the world.
void SetVerbose(Thread& thread, Verbose which, bool is_on);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_VERBOSITY_H_
