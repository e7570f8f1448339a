// A box that compiled code did without must come back as the very object that
// `valueOf` would have given.

#ifndef TENON_VM_COMPILATION_FRAMES_CACHED_BOXES_H_
#define TENON_VM_COMPILATION_FRAMES_CACHED_BOXES_H_

#include <cstdint>

#include "jit/ir/opcodes.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler {

struct BoxContent {
  jit::Cell cell;
  uint64_t bits;
};

// Null if `valueOf` would allocate one.
Ref CachedBox(BoxContent content);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_CACHED_BOXES_H_
