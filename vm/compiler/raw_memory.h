// What the natives of memory segments and of the Vector API ask of the
// compiler.

#ifndef TENON_VM_COMPILER_RAW_MEMORY_H_
#define TENON_VM_COMPILER_RAW_MEMORY_H_

#include "base/units.h"
#include "vm/core/frame.h"

namespace tenon::vm::compiler {

// A shared memory session has been closed. If the compiled frame of a stopped
// thread counts on having found one open, it goes on in the interpreter.
void OnSessionClosed(const Frame& frame);

// What is compiled to instructions. Libraries choose their code by it.
struct VectorSupport {
  Bytes size;  // Of the widest vector; 0 if there is none.
  bool has_fma = false;
};
VectorSupport SupportForVectors();

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_RAW_MEMORY_H_
