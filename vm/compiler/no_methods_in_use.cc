// For a runtime that only interprets.

#include "vm/compiler/methods_in_use.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

void WithMethodsInUse(Thread& thread,
                      FunctionRef<void(std::span<const Method* const>)> act) {
  const StoppedWorld stopped(thread, "SweepOldVersions");
  act({});
}

}  // namespace tenon::vm::compiler
