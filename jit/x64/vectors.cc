// Vectors, in AVX2. One of up to 16 bytes takes half a register.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "jit/ir/graph.h"
#include "jit/x64/generator.h"

namespace tenon::jit::x64 {
namespace {

using Xbyak::CodeGenerator;
using Xbyak::Xmm;
using Xbyak::Ymm;

constexpr int kHalf = kVectorSize / 2;

// The immediate of a shuffle of four parts: where each comes from.
constexpr uint8_t Parts(int a, int b, int c, int d) {
  return a | b << 2 | c << 4 | d << 6;
}

Xmm Half(const Xmm& reg) { return Xmm(reg.getIdx()); }
Ymm Whole(const Xmm& reg) { return Ymm(reg.getIdx()); }

// For lanes of bytes, shorts, ints, longs, floats and doubles.
template <typename Instruction>
Instruction ByLane(Cell cell, const std::array<Instruction, 6>& instructions) {
  const Instruction chosen =
      instructions[cell == Cell::kByte
                       ? 0
                       : static_cast<size_t>(cell) -
                             static_cast<size_t>(Cell::kShort) + 1];
  TENON_CHECK(chosen != nullptr);
  return chosen;
}

using Binary = void (*)(CodeGenerator&, const Xmm&, const Xmm&,
                        const Xbyak::Operand&);
#define TENON_JIT_BINARY(name)                          \
  [](CodeGenerator& code, const Xmm& out, const Xmm& a, \
     const Xbyak::Operand& b) { code.name(out, a, b); }
#define TENON_JIT_ON_INTEGERS(name)                     \
  TENON_JIT_BINARY(name##b), TENON_JIT_BINARY(name##w), \
      TENON_JIT_BINARY(name##d)
#define TENON_JIT_ON_FLOATS(name) \
  TENON_JIT_BINARY(name##ps), TENON_JIT_BINARY(name##pd)

Binary ComparisonFor(const Node* node) {
  switch (node->As<Condition>()) {
    case Condition::kEqual:
      return ByLane<Binary>(node->cell, {TENON_JIT_ON_INTEGERS(vpcmpeq),
                                         TENON_JIT_BINARY(vpcmpeqq),
                                         TENON_JIT_ON_FLOATS(vcmpeq)});
    case Condition::kGreater:
      return ByLane<Binary>(node->cell, {TENON_JIT_ON_INTEGERS(vpcmpgt),
                                         TENON_JIT_BINARY(vpcmpgtq)});
    case Condition::kFloatLess:
      return ByLane<Binary>(node->cell, {nullptr, nullptr, nullptr, nullptr,
                                         TENON_JIT_ON_FLOATS(vcmplt)});
    default:
      return ByLane<Binary>(node->cell, {nullptr, nullptr, nullptr, nullptr,
                                         TENON_JIT_ON_FLOATS(vcmple)});
  }
}

// Null unless the node is one instruction, whose second input may be in memory.
Binary InstructionFor(const Node* node) {
  const auto by_lane = [&](const std::array<Binary, 6>& instructions) {
    return ByLane(node->cell, instructions);
  };
  switch (node->op) {
    case Op::kAnd:
      return TENON_JIT_BINARY(vpand);
    case Op::kOr:
      return TENON_JIT_BINARY(vpor);
    case Op::kXor:
      return TENON_JIT_BINARY(vpxor);
    case Op::kAdd:
      return by_lane({TENON_JIT_ON_INTEGERS(vpadd), TENON_JIT_BINARY(vpaddq),
                      TENON_JIT_ON_FLOATS(vadd)});
    case Op::kSub:
      return by_lane({TENON_JIT_ON_INTEGERS(vpsub), TENON_JIT_BINARY(vpsubq),
                      TENON_JIT_ON_FLOATS(vsub)});
    case Op::kMul:
      if (node->cell == Cell::kLong) return nullptr;
      return by_lane({nullptr, TENON_JIT_BINARY(vpmullw),
                      TENON_JIT_BINARY(vpmulld), nullptr,
                      TENON_JIT_ON_FLOATS(vmul)});
    case Op::kDiv:
      return by_lane(
          {nullptr, nullptr, nullptr, nullptr, TENON_JIT_ON_FLOATS(vdiv)});
    case Op::kMin:
      if (IsFloating(node->type)) return nullptr;
      return node->imm != 0 ? by_lane({TENON_JIT_ON_INTEGERS(vpminu)})
                            : by_lane({TENON_JIT_ON_INTEGERS(vpmins)});
    case Op::kMax:
      return node->imm != 0 ? by_lane({TENON_JIT_ON_INTEGERS(vpmaxu)})
                            : by_lane({TENON_JIT_ON_INTEGERS(vpmaxs)});
    case Op::kCompareLanes:
      return ComparisonFor(node);
    case Op::kShuffleBytes:
      return TENON_JIT_BINARY(vpshufb);
    default:
      return nullptr;
  }
}

// By one count for all lanes, or by one for each.
Binary ShiftFor(const Node* node, bool by_each) {
  const auto by_lane = [&](Binary of_shorts, Binary of_ints, Binary of_longs) {
    return ByLane<Binary>(node->cell, {nullptr, of_shorts, of_ints, of_longs});
  };
  switch (node->op) {
    case Op::kShl:
      return by_each
                 ? by_lane(nullptr, TENON_JIT_BINARY(vpsllvd),
                           TENON_JIT_BINARY(vpsllvq))
                 : by_lane(TENON_JIT_BINARY(vpsllw), TENON_JIT_BINARY(vpslld),
                           TENON_JIT_BINARY(vpsllq));
    case Op::kShr:
      return by_each ? by_lane(nullptr, TENON_JIT_BINARY(vpsravd), nullptr)
                     : by_lane(TENON_JIT_BINARY(vpsraw),
                               TENON_JIT_BINARY(vpsrad), nullptr);
    default:
      return by_each
                 ? by_lane(nullptr, TENON_JIT_BINARY(vpsrlvd),
                           TENON_JIT_BINARY(vpsrlvq))
                 : by_lane(TENON_JIT_BINARY(vpsrlw), TENON_JIT_BINARY(vpsrld),
                           TENON_JIT_BINARY(vpsrlq));
  }
}

#undef TENON_JIT_ON_FLOATS
#undef TENON_JIT_ON_INTEGERS
#undef TENON_JIT_BINARY

bool IsConversion(const Node* node) {
  return node->Is(Op::kConvert) || node->Is(Op::kZeroExtend);
}

int SourceBytesOf(const Node* conversion) {
  return conversion->lanes * SizeOf(conversion->As<Cell>());
}

}  // namespace

int Generator::BytesOf(const Node* vector) {
  return vector->lanes * jit::SizeOf(vector->cell);
}

Xmm Generator::VectorLike(const Node* node, int reg) {
  return BytesOf(node) <= kHalf
             ? Float(reg)
             : Xmm(Xbyak::Operand::YMM, reg - kFirstFloatRegister);
}

// The instruction must read just the bytes that the load would.
bool Generator::CanFoldVector(const Node* value, const Node* user) {
  if (!value->Is(Op::kLoad) || !value->IsVector() ||
      value->inputs.size() != 2 || value->MayFault() || BytesOf(user) < kHalf) {
    return false;
  }
  if (IsConversion(user)) {
    return !IsFloating(user->type) && !IsFloating(TypeOf(user->As<Cell>())) &&
           BytesOf(value) == SourceBytesOf(user);
  }
  return (user->Is(Op::kFma) || InstructionFor(user) != nullptr) &&
         value == user->inputs[1] && BytesOf(value) == BytesOf(user);
}

void Generator::WithVector(const Node* node, size_t input, int size,
                           FunctionRef<void(const Xbyak::Operand&)> emit) {
  if (IsFolded(node->inputs[input])) {
    return emit(ptr[AddressOf(node->inputs[input])]);
  }
  size <= kHalf ? emit(FloatIn(node, input))
                : emit(Whole(FloatIn(node, input)));
}

void Generator::EmitVector(const Node* node) {
  if (node->Is(Op::kStore)) return EmitVectorStore(node);
  const Xmm out = VectorOut(node);
  if (const Binary instruction = InstructionFor(node)) {
    return WithVector(node, 1, BytesOf(node), [&](const Xbyak::Operand& b) {
      instruction(*this, out, VectorIn(node, 0), b);
    });
  }
  const bool wide = IsWide(node->type);
  switch (node->op) {
    case Op::kLoad:
      return EmitVectorLoad(node);
    case Op::kGather:
      return EmitGather(node);
    case Op::kCallLanes:
      return EmitCallOnLanes(node);
    case Op::kBits:
      if (std::ranges::all_of(
              node->inputs, [](const Node* word) { return word->imm == 0; })) {
        return vpxor(Half(out), Half(out), Half(out));
      }
      LoadAddress(r11, NewDetour(node).entry);
      return vmovdqu(out, ptr[r11]);
    case Op::kBroadcast:
      return EmitBroadcast(node);
    case Op::kSwapLanes:
      if (node->imm == kHalf) {
        return vpermq(Whole(out), Whole(FloatIn(node, 0)), Parts(2, 3, 0, 1));
      }
      return vpshufd(out, VectorIn(node, 0),
                     node->imm == 8 ? Parts(2, 3, 0, 1) : Parts(1, 0, 3, 2));
    case Op::kShuffleInts:
      return vpermd(Whole(out), Whole(FloatIn(node, 1)),
                    Whole(FloatIn(node, 0)));
    case Op::kBlend:
      return vpblendvb(out, VectorIn(node, 2), VectorIn(node, 1),
                       VectorIn(node, 0));
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
      return EmitVectorShift(node);
    case Op::kConvert:
    case Op::kZeroExtend:
      return EmitVectorConversion(node);
    case Op::kSqrt:
      return wide ? vsqrtpd(out, VectorIn(node, 0))
                  : vsqrtps(out, VectorIn(node, 0));
    case Op::kFma:
      return EmitVectorFma(node);
    case Op::kMul:
      return EmitLongProduct(node);
    case Op::kMin: {
      // Of zeros and NaNs the instruction takes the second, so it is given both
      // orders.
      const Xmm other = VectorLike(node, kFloatScratch);
      const Xmm a = VectorIn(node, 0);
      const Xmm b = VectorIn(node, 1);
      wide ? vminpd(other, b, a) : vminps(other, b, a);
      wide ? vminpd(out, a, b) : vminps(out, a, b);
      return vorps(out, out, other);
    }
    default:
      TENON_UNREACHABLE();
  }
}

void Generator::EmitBroadcast(const Node* node) {
  const Xmm out = VectorOut(node);
  const Type type = node->inputs[0]->type;
  const Xmm from = IsFloating(type) ? FloatIn(node, 0) : Half(out);
  if (type == Type::kInt) vmovd(from, In(node, 0).cvt32());
  if (type == Type::kLong) vmovq(from, In64(node, 0));
  switch (jit::SizeOf(node->cell)) {
    case 1:
      return vpbroadcastb(out, from);
    case 2:
      return vpbroadcastw(out, from);
    case 4:
      return vpbroadcastd(out, from);
    default:
      return vpbroadcastq(out, from);
  }
}

void Generator::EmitVectorFma(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm sum =
      out == VectorIn(node, 2) ? out : VectorLike(node, kFloatScratch);
  if (sum != out) vmovaps(sum, VectorIn(node, 2));
  WithVector(node, 1, BytesOf(node), [&](const Xbyak::Operand& b) {
    IsWide(node->type) ? vfmadd231pd(sum, VectorIn(node, 0), b)
                       : vfmadd231ps(sum, VectorIn(node, 0), b);
  });
  if (sum != out) vmovaps(out, sum);
}

// The function follows the system's convention, which passes vectors whole.
void Generator::EmitCallOnLanes(const Node* node) {
  PassArguments(node);
  CallAligned(rdi, 0);
  if (FloatOut(node) != xmm0) TakeResult(node, kFirstFloatRegister);
}

// From three products of halves. The result has a register of its own.
void Generator::EmitLongProduct(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm cross = VectorLike(node, kFloatScratch);
  const Xmm a = VectorIn(node, 0);
  const Xmm b = VectorIn(node, 1);
  vpsrlq(cross, a, 32);
  vpmuludq(cross, cross, b);
  vpsrlq(out, b, 32);
  vpmuludq(out, out, a);
  vpaddq(cross, cross, out);
  vpsllq(cross, cross, 32);
  vpmuludq(out, a, b);
  vpaddq(out, out, cross);
}

void Generator::EmitVectorShift(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm in = VectorIn(node, 0);
  const Node* count = node->inputs[1];
  if (count->IsVector()) {
    return ShiftFor(node, /*by_each=*/true)(*this, out, in, VectorIn(node, 1));
  }
  if (!count->IsConstant()) {
    vmovd(Float(kFloatScratch), In(node, 1).cvt32());
    return ShiftFor(node, /*by_each=*/false)(*this, out, in,
                                             Float(kFloatScratch));
  }
  const auto bits = count->As<uint8_t>();
  const bool is_left = node->Is(Op::kShl);
  if (node->Is(Op::kShr)) {
    return node->cell == Cell::kShort ? vpsraw(out, in, bits)
                                      : vpsrad(out, in, bits);
  }
  if (node->cell == Cell::kShort) {
    return is_left ? vpsllw(out, in, bits) : vpsrlw(out, in, bits);
  }
  if (node->cell == Cell::kInt) {
    return is_left ? vpslld(out, in, bits) : vpsrld(out, in, bits);
  }
  is_left ? vpsllq(out, in, bits) : vpsrlq(out, in, bits);
}

void Generator::EmitVectorConversion(const Node* node) {
  const Xmm out = VectorOut(node);
  const Cell from = node->As<Cell>();
  const bool is_signed = node->Is(Op::kConvert);
  WithVector(node, 0, SourceBytesOf(node), [&](const Xbyak::Operand& in) {
    switch (node->cell) {
      case Cell::kShort:
        return is_signed ? vpmovsxbw(out, in) : vpmovzxbw(out, in);
      case Cell::kInt:
        if (from == Cell::kFloat) return vcvttps2dq(out, in);
        if (from == Cell::kDouble) return vcvttpd2dq(out, in);
        if (from == Cell::kByte) {
          return is_signed ? vpmovsxbd(out, in) : vpmovzxbd(out, in);
        }
        return is_signed ? vpmovsxwd(out, in) : vpmovzxwd(out, in);
      case Cell::kLong:
        if (from == Cell::kByte) {
          return is_signed ? vpmovsxbq(out, in) : vpmovzxbq(out, in);
        }
        if (from == Cell::kShort) {
          return is_signed ? vpmovsxwq(out, in) : vpmovzxwq(out, in);
        }
        return is_signed ? vpmovsxdq(out, in) : vpmovzxdq(out, in);
      case Cell::kFloat:
        return from == Cell::kInt ? vcvtdq2ps(out, in) : vcvtpd2ps(out, in);
      default:
        return from == Cell::kInt ? vcvtdq2pd(out, in) : vcvtps2pd(out, in);
    }
  });
}

void Generator::EmitSignBits(const Node* node) {
  const Ymm in = Whole(FloatIn(node, 0));
  if (node->imm == 1) return vpmovmskb(Out(node), in);
  node->imm == 4 ? vmovmskps(Out(node), in) : vmovmskpd(Out(node), in);
}

void Generator::SaveVectorsOfState(const Node* node) {
  if (!plan_.graph.has_lasting_vectors()) return;
  ForEachStateValue(node, plan_.graph.NewVisit(), [&](const Node* value) {
    if (!value->IsVector()) return;
    const Location place = allocation_.During(node, value);
    if (place.is_register()) {
      MoveValue({allocation_.SlotOf(value), place, value});
    }
  });
}

// Neither changes the flags.
void Generator::SaveLiveVectors(const Node* node) {
  for (const Move& move : allocation_.LiveDuring(node).vectors) MoveValue(move);
  LeaveLastingVectors();
}

void Generator::RestoreLiveVectors(const Node* node) {
  for (const auto& [slot, reg, value] : allocation_.LiveDuring(node).vectors) {
    MoveValue({reg, slot, value});
  }
}

void Generator::LeaveLastingVectors() {
  if (plan_.graph.has_lasting_vectors()) vzeroupper();
}

}  // namespace tenon::jit::x64
