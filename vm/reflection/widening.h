#ifndef TENON_VM_REFLECTION_WIDENING_H_
#define TENON_VM_REFLECTION_WIDENING_H_

#include <optional>

#include "vm/core/metadata.h"

namespace tenon::vm {

// A widening primitive conversion (JLS 5.1.2) or the identity. Anything else
// throws IllegalArgumentException.
std::optional<Slot> Widen(Thread& thread, Slot value, BasicType from,
                          BasicType to);

}  // namespace tenon::vm

#endif  // TENON_VM_REFLECTION_WIDENING_H_
