// What compiled code calls.

#ifndef TENON_VM_COMPILATION_ENTRIES_H_
#define TENON_VM_COMPILATION_ENTRIES_H_

#include <cstdint>

#include "base/units.h"
#include "jit/handles.h"

// In stubs.S.
extern "C" {
extern const uint8_t tenon_deoptimize_at_trap[];
extern const uint8_t tenon_deoptimize_on_return[];
extern const uint8_t tenon_inline_cache_miss[];
}

namespace tenon::vm::compiler {

struct Code;

Address AddressOf(jit::Entry entry);

// Empties the inline caches whose receiver class has been dropped.
void ClearDeadInlineCaches(const Code& code);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_ENTRIES_H_
