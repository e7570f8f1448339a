// What profilers learn of the compiler. It is part of the port.

#ifndef TENON_VM_COMPILER_OBSERVATION_H_
#define TENON_VM_COMPILER_OBSERVATION_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/core/events.h"
#include "vm/core/frame.h"

namespace tenon::vm::compiler {

// The first three functions take any address, and are safe in a signal handler.

// How much of its frame compiled code has at an instruction.
enum class Framing : uint8_t {
  kNotCompiled,
  kNone,    // The return address is on top of the stack.
  kPushed,  // The caller's frame pointer is, and is still in its register.
  kWhole,
};
Framing FramingAt(Address pc);

// Gets each activation from the innermost outwards, and whether it is inlined.
using ActivationVisitor = FunctionRef<void(JavaFrame, bool)>;
// For an instruction that is compiled.
void DescribeInstruction(Address pc, ActivationVisitor visit);
// The word below `fp` can be read. Returns false if `pc` is no return address
// of a compiled frame.
bool DescribeReturn(Address pc, Address fp, ActivationVisitor visit);

// One attempt at a method. An archive's code has not been compiled.
struct Compilation {
  int64_t number;  // As -XX:+PrintCompilation gives it.
  const Method* method;
  int64_t start;  // A value of MonotonicNanoseconds().
  size_t code_size;
  bool is_quick;
  bool has_probes;
  bool is_for_loop;
  const char* failure;  // Null if it succeeded.
};

// The thread's top frame is about to be left to the interpreter.
struct Deoptimization {
  int64_t number;  // Of the compilation; 0 if the code came from an archive.
  bool is_quick;
  std::string_view reason;
};

// The thread is running, and listeners reach no safepoint.
struct CompilerEvents {
  Event<Thread&, const Compilation&> compiled;
  Event<Thread&, const Deoptimization&> deoptimized;
};
constinit inline CompilerEvents compiler_events;

// Until this is called, once, `deoptimized` is not posted.
void AnnounceDeoptimizations();

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_OBSERVATION_H_
