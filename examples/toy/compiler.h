// Compiles the toy language for a register machine.

#ifndef TENON_EXAMPLES_TOY_COMPILER_H_
#define TENON_EXAMPLES_TOY_COMPILER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "examples/toy/value.h"

namespace toy {

enum class Op : uint8_t {
  kAdd,
  kSubtract,
  kLess,
  kCons,
  kCar,
  kCdr,
  kSetCar,
  kSetCdr,
  kPrint,
  kMove,
  kJump,        // To `b`.
  kJumpUnless,  // To `b`, if `a` is nil.
  kCall,        // `b`, whose frame begins at `to` and leaves its result there.
  kTailCall,    // `b`, with `a` arguments that begin at `to`.
  kReturn,
  kHalt,
};

// An operand is a slot of the frame or, if negative, the complement of a
// constant's index. Slots are taken like a stack's: those below `to` hold
// values, and the rest hold only operands. So the roots are always known.
struct Instruction {
  Op op;
  int32_t to = 0;
  int32_t a = 0;
  int32_t b = 0;
};

inline constexpr int kMaxFrame = 1000;

struct Program {
  std::vector<Instruction> code;
  std::vector<Value> constants;
  std::string error;  // If there is one, the rest is of no use.
};

Program Compile(std::string_view source);

}  // namespace toy

#endif  // TENON_EXAMPLES_TOY_COMPILER_H_
