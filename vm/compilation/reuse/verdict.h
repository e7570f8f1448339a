#ifndef TENON_VM_COMPILATION_REUSE_VERDICT_H_
#define TENON_VM_COMPILATION_REUSE_VERDICT_H_

#include <cstdint>

namespace tenon::vm::compiler {

// What came of the last attempt to use a piece. `X(name, words for a report)`.
#define TENON_VERDICTS(X)                              \
  X(Untried, "not asked for")                          \
  X(Used, "used")                                      \
  X(NotLoaded, "a class was not loaded yet")           \
  X(NotInitialized, "a class was not initialised yet") \
  X(NotLinked, "an instruction was not linked yet")    \
  X(OtherClass, "a class differs")                     \
  X(OtherConstant, "a constant differs")               \
  X(Overridden, "a method is overridden")              \
  X(OtherProcessor, "the processor lacks a feature")   \
  X(NoRoom, "the code cache had no room")

enum class Verdict : uint8_t {
#define TENON_ENUMERATOR(name, words) k##name,
  TENON_VERDICTS(TENON_ENUMERATOR)
#undef TENON_ENUMERATOR
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_VERDICT_H_
