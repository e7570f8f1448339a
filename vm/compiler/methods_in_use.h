// For those who free the old versions of redefined methods.

#ifndef TENON_VM_COMPILER_METHODS_IN_USE_H_
#define TENON_VM_COMPILER_METHODS_IN_USE_H_

#include <span>

#include "base/function_ref.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// Frees the retired code that has no frames. Then calls `act`, with the world
// stopped and no compilation under way, with each method that the remaining
// code or a waiting task names.
void WithMethodsInUse(Thread& thread,
                      FunctionRef<void(std::span<const Method* const>)> act);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_METHODS_IN_USE_H_
