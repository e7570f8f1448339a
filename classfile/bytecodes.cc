#include "classfile/bytecodes.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tenon::classfile {
namespace {

uint64_t CheckedSwitchEnd(std::span<const uint8_t> code, uint32_t bci) {
  constexpr uint64_t kMalformed = UINT64_MAX;
  const bool is_table = static_cast<Opcode>(code[bci]) == Opcode::kTableswitch;
  const uint64_t operands = (bci + 4) & ~3U;
  const uint64_t cases = operands + (is_table ? 12 : 8);
  if (cases > code.size()) return kMalformed;
  const int64_t second = ReadS4(&code[operands + 4]);
  if (!is_table) return second < 0 ? kMalformed : cases + 8 * second;
  const int64_t high = ReadS4(&code[operands + 8]);
  return high < second ? kMalformed : cases + 4 * (high - second + 1);
}

uint64_t CheckedWideEnd(std::span<const uint8_t> code, uint32_t bci) {
  if (bci + 1 >= code.size()) return UINT64_MAX;
  const auto opcode = static_cast<Opcode>(code[bci + 1]);
  if (opcode == Opcode::kIinc) return bci + 6;
  const bool has_wide_form =
      InRange(opcode, Opcode::kIload, Opcode::kAload) ||
      InRange(opcode, Opcode::kIstore, Opcode::kAstore) ||
      opcode == Opcode::kRet;
  return has_wide_form ? bci + 4 : UINT64_MAX;
}

}  // namespace

std::string_view OpcodeName(Opcode opcode) {
  // Characters, not pointers, which would each cost a relocation at start-up.
  static constexpr char kNames[kOpcodeCount][16] = {
#define TENON_OPCODE(enumerator, mnemonic, ...) mnemonic,
      TENON_FOR_EACH_OPCODE(TENON_OPCODE)
#undef TENON_OPCODE
  };
  const int number = static_cast<int>(opcode);
  return number < kOpcodeCount ? kNames[number] : "<illegal>";
}

std::optional<LocalAccess> Instruction::local_access() const {
  using enum Opcode;
  using Kind = LocalAccess::Kind;
  static constexpr BasicType kTypes[] = {BasicType::kInt, BasicType::kLong,
                                         BasicType::kFloat, BasicType::kDouble,
                                         BasicType::kReference};
  const Opcode op = opcode();
  const auto with_operand = [this](Kind kind, BasicType type) {
    return LocalAccess{kind, type, is_wide() ? U2(2) : uint16_t{U1(1)}};
  };
  const auto implicit = [](Kind kind, int n) {
    return LocalAccess{kind, kTypes[n / 4], static_cast<uint16_t>(n % 4)};
  };
  if (InRange(op, kIload0, kAload3)) {
    return implicit(Kind::kLoad, Distance(kIload0, op));
  }
  if (InRange(op, kIstore0, kAstore3)) {
    return implicit(Kind::kStore, Distance(kIstore0, op));
  }
  if (InRange(op, kIload, kAload)) {
    return with_operand(Kind::kLoad, kTypes[Distance(kIload, op)]);
  }
  if (InRange(op, kIstore, kAstore)) {
    return with_operand(Kind::kStore, kTypes[Distance(kIstore, op)]);
  }
  if (op == kIinc) return with_operand(Kind::kIncrement, BasicType::kInt);
  if (op == kRet) return with_operand(Kind::kRet, BasicType::kReference);
  return std::nullopt;
}

StackEffect Instruction::stack_effect(const ConstantPool& pool) const {
  using enum Opcode;
  const Opcode op = opcode();
  const OpcodeShape shape = ShapeOf(op);
  if (shape.pops >= 0) return {shape.pops, shape.pushes};
  if (op == kMultianewarray) return {dimensions(), 1};
  const std::string_view descriptor =
      pool.NameAndTypeAt(pool.SecondOperand(pool_index())).descriptor;
  if (IsInvoke()) {
    const int receiver = op == kInvokestatic || op == kInvokedynamic ? 0 : 1;
    return {receiver + ParameterSlotCount(descriptor),
            SlotCount(ResultType(descriptor))};
  }
  const int object = op == kGetfield || op == kPutfield ? 1 : 0;
  const int value = SlotCount(TypeOf(descriptor));
  if (op == kGetfield || op == kGetstatic) return {object, value};
  return {object + value, 0};
}

uint32_t CheckedLength(std::span<const uint8_t> code, uint32_t bci) {
  if (code[bci] >= kOpcodeCount) return 0;
  const auto opcode = static_cast<Opcode>(code[bci]);
  uint64_t end = bci + ShapeOf(opcode).length;
  if (end == bci) {
    end = opcode == Opcode::kWide ? CheckedWideEnd(code, bci)
                                  : CheckedSwitchEnd(code, bci);
  }
  return end <= code.size() ? static_cast<uint32_t>(end - bci) : 0;
}

std::span<const uint8_t> ShuffleOf(Opcode opcode) {
  static constexpr uint8_t kShuffles[][6] = {
      {},                  // pop
      {},                  // pop2
      {0, 0},              // dup
      {1, 0, 1},           // dup_x1
      {2, 0, 1, 2},        // dup_x2
      {0, 1, 0, 1},        // dup2
      {1, 2, 0, 1, 2},     // dup2_x1
      {2, 3, 0, 1, 2, 3},  // dup2_x2
      {1, 0},              // swap
  };
  return {kShuffles[Distance(Opcode::kPop, opcode)],
          static_cast<size_t>(ShapeOf(opcode).pushes)};
}

}  // namespace tenon::classfile
