// The interpreter. It reaches pairs only through a Memory; see memory.h.

#ifndef TENON_EXAMPLES_TOY_MACHINE_H_
#define TENON_EXAMPLES_TOY_MACHINE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "examples/toy/compiler.h"
#include "examples/toy/value.h"

namespace toy {

inline constexpr size_t kStackSize = 100'000;

// Returns the error that stopped the program, or an empty text.
template <typename Memory>
std::string_view Run(const Program& program, Memory& memory,
                     tenon::FunctionRef<void(int64_t)> print) {
  std::vector<Value> values(kStackSize + kMaxFrame);
  std::vector<const Instruction*> calls(kStackSize);
  const Instruction* const code = program.code.data();
  const Value* const constants = program.constants.data();
  Value* const stack = values.data();
  Value* frame = stack;
  size_t depth = 0;
  const auto read = [&](int32_t operand) {
    return operand >= 0 ? frame[operand] : constants[~operand];
  };

  for (const Instruction* next = code;;) {
    const Instruction& now = *next++;
    const auto arithmetic = [&](auto operation) {
      const Value a = read(now.a);
      const Value b = read(now.b);
      frame[now.to] = operation(a.integer(), b.integer());
      return a.is_integer() && b.is_integer();
    };
    const auto get = [&](Field field) {
      const Value pair = read(now.a);
      if (pair.is_pair()) frame[now.to] = memory.Get(pair, field);
      return pair.is_pair();
    };
    const auto set = [&](Field field) {
      const Value pair = read(now.a);
      if (pair.is_pair()) memory.Set(pair, field, read(now.b));
      frame[now.to] = pair;
      return pair.is_pair();
    };
    switch (now.op) {
      case Op::kAdd:
        if (arithmetic(
                [](auto a, auto b) { return Value::OfInteger(a + b); })) {
          break;
        }
        return "+ needs integers";
      case Op::kSubtract:
        if (arithmetic(
                [](auto a, auto b) { return Value::OfInteger(a - b); })) {
          break;
        }
        return "- needs integers";
      case Op::kLess:
        if (arithmetic([](auto a, auto b) {
              return a < b ? Value::OfInteger(1) : Value{};
            })) {
          break;
        }
        return "< needs integers";
      case Op::kCons: {
        Value* const fields = frame + now.to;
        const Value cdr = read(now.b);
        fields[0] = read(now.a);
        fields[1] = cdr;
        fields[0] = memory.Cons({stack, fields + 2});
        if (!fields[0].is_nil()) break;
        return "out of memory";
      }
      case Op::kCar:
        if (get(Field::kCar)) break;
        return "car needs a pair";
      case Op::kCdr:
        if (get(Field::kCdr)) break;
        return "cdr needs a pair";
      case Op::kSetCar:
        if (set(Field::kCar)) break;
        return "set-car! needs a pair";
      case Op::kSetCdr:
        if (set(Field::kCdr)) break;
        return "set-cdr! needs a pair";
      case Op::kPrint:
        if (!read(now.a).is_integer()) return "print needs an integer";
        print(read(now.a).integer());
        [[fallthrough]];
      case Op::kMove:
        frame[now.to] = read(now.a);
        break;
      case Op::kJumpUnless:
        if (!read(now.a).is_nil()) break;
        [[fallthrough]];
      case Op::kJump:
        next = code + now.b;
        break;
      case Op::kCall:
        frame += now.to;
        if (depth == kStackSize || frame >= stack + kStackSize) {
          return "stack overflow";
        }
        calls[depth++] = &now;
        next = code + now.b;
        break;
      case Op::kTailCall:
        for (int32_t i = 0; i < now.a; ++i) frame[i] = frame[now.to + i];
        next = code + now.b;
        break;
      case Op::kReturn:
        frame[0] = read(now.a);
        next = calls[--depth];
        frame -= next++->to;
        break;
      case Op::kHalt:
        return {};
    }
  }
}

}  // namespace toy

#endif  // TENON_EXAMPLES_TOY_MACHINE_H_
