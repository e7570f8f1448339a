// xbyak, with what the code generator adds: cheap labels, the data table, and
// moves between any two locations.

#ifndef TENON_JIT_X64_ASSEMBLER_H_
#define TENON_JIT_X64_ASSEMBLER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "jit/backend/code_writer.h"
#include "jit/backend/data_table.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

// A condition code, by its encoding.
enum class Flags : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,
  kAboveOrEqual,
  kEqual,
  kNotEqual,
  kBelowOrEqual,
  kAbove,
  kSign,
  kNoSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterOrEqual,
  kLessOrEqual,
  kGreater,
  kAlways,
};

constexpr Flags Not(Flags flags) {
  return static_cast<Flags>(static_cast<uint8_t>(flags) ^ 1U);
}

// A forward jump over fewer than 128 bytes.
enum class Skip : uint32_t {};

class Assembler : public Xbyak::CodeGenerator {
 public:
  using Type = jit::Type;  // xbyak has a private one.

  Assembler(std::span<uint8_t> buffer, CompiledMethod& result, bool has_avx,
            bool has_wide_references);

  // The older encodings are slow while a vector is in any register, so these
  // take the newer ones where there are any.
#define TENON_JIT_EITHER_ENCODING(name, ...)                         \
  template <typename To, typename From>                              \
  void name(const To& to, const From& from) {                        \
    has_avx_ ? v##name(__VA_ARGS__) : CodeGenerator::name(to, from); \
  }
#define TENON_JIT_MOVE(name) TENON_JIT_EITHER_ENCODING(name, to, from)
#define TENON_JIT_UPDATE(name) TENON_JIT_EITHER_ENCODING(name, to, to, from)
#define TENON_JIT_BOTH_SIZES(kind, name) kind(name##ss) kind(name##sd)
  // clang-format off
  TENON_JIT_MOVE(movaps) TENON_JIT_MOVE(movd) TENON_JIT_MOVE(movq)
  TENON_JIT_UPDATE(andps) TENON_JIT_UPDATE(orps) TENON_JIT_UPDATE(xorps)
  TENON_JIT_UPDATE(cvtss2sd) TENON_JIT_UPDATE(cvtsd2ss)
  TENON_JIT_BOTH_SIZES(TENON_JIT_MOVE, mov)
  TENON_JIT_BOTH_SIZES(TENON_JIT_MOVE, ucomi)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, add)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, sub)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, mul)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, div)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, min)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, max)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, sqrt)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, cmpeq)
  TENON_JIT_BOTH_SIZES(TENON_JIT_UPDATE, cvtsi2)
  // clang-format on
#undef TENON_JIT_BOTH_SIZES
#undef TENON_JIT_UPDATE
#undef TENON_JIT_MOVE
#undef TENON_JIT_EITHER_ENCODING
                                              void TruncateFloat(
                                                  const Xbyak::Reg32e& to,
                                                  const Xbyak::Xmm& from,
                                                  Type type);
  void RoundDouble(const Xbyak::Xmm& value, uint8_t mode) {
    has_avx_ ? vroundsd(value, value, value, mode)
             : roundsd(value, value, mode);
  }

  uint32_t offset() const { return static_cast<uint32_t>(getSize()); }

  void Bind(CodeLabel& label);
  void Jump(Flags flags, CodeLabel& label);
  void Jump(CodeLabel& label) { Jump(Flags::kAlways, label); }
  void Call(CodeLabel& label);
  void LoadAddress(const Xbyak::Reg64& to, CodeLabel& label);
  [[nodiscard]] Skip SkipIf(Flags flags);
  void Bind(Skip skip);
  void Set(Flags flags, const Xbyak::Reg8& to);
  void MoveIf(Flags flags, const Xbyak::Reg32e& to, const Xbyak::Reg32e& from);

  uint32_t WordOf(const Node* constant) { return jit::WordOf(data_, constant); }
  Xbyak::Address Word(uint32_t index);

  // Calls `emit` with a number that takes four bytes, and has linking replace
  // it.
  template <typename Emit>
  void WithLinkedOperand(const Node* constant, Emit emit) {
    emit(INT32_MAX);
    operands_.push_back({offset(), DatumOf(constant)});
  }
  // A call of `stub` that the runtime may send straight to the method's code.
  void CallMethod(CodeLabel& stub, const Node* method);

  template <typename Value>
  Xbyak::Address Word(Datum::Kind kind, Value value) {
    return Word(jit::WordOf(data_, {kind, static_cast<uint64_t>(value)}));
  }

  bool FillsWord(Type type) const {
    return IsWide(type) || (type == Type::kRef && has_wide_references_);
  }
  const Xbyak::AddressFrame& SizeOf(Type type) const {
    return FillsWord(type) ? qword : dword;
  }
  Xbyak::Reg32e General(int reg, Type type) const {
    return Xbyak::Reg32e(reg, FillsWord(type) ? 64 : 32);
  }
  static Xbyak::Xmm Float(int reg) {
    return Xbyak::Xmm(reg - kFirstFloatRegister);
  }

  // A value of 32 bits that is moved to a general register has a zero upper
  // half there, so an int can be used in an address as it is.
  void MoveValue(const Move& move);
  void MoveAtOnce(std::span<const Move> moves);

 private:
  void Displacement(CodeLabel& label);
  Xbyak::Address Slot(Location location, Type type);
  void MoveVector(Location to, Location from);
  void MoveSlot(Location to, Location from, int count);
  void MoveConstant(Location to, const Node* constant);
  void MoveToFloatRegister(const Xbyak::Xmm& to, Location from, Type type);
  void MoveFromFloatRegister(Location to, const Xbyak::Xmm& from, Type type);

  const bool has_avx_;
  const bool has_wide_references_;
  std::vector<Datum>& data_;
  std::vector<jit::Operand>& operands_;
  std::vector<Move> pending_;
};

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_ASSEMBLER_H_
