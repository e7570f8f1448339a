// Vectors, in AVX2. One of four ints or floats takes half a register.

#include <cstdint>

#include "base/check.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {
namespace {

using Xbyak::Xmm;
using Xbyak::Ymm;

// The immediate of a shuffle of four parts: where each comes from.
constexpr uint8_t Parts(int a, int b, int c, int d) {
  return a | b << 2 | c << 4 | d << 6;
}

Xmm Half(const Xmm& reg) { return Xmm(reg.getIdx()); }
Ymm Whole(const Xmm& reg) { return Ymm(reg.getIdx()); }

}  // namespace

Xmm Generator::VectorLike(const Node* value, int reg) const {
  if (value->lanes * value->LaneSize(value->type) < kVectorSize) {
    return Float(reg);
  }
  return Xmm(Xbyak::Operand::YMM, reg - kFirstFloatRegister);
}

void Generator::EmitVector(const Node* node) {
  if (node->Is(Op::kStore)) return EmitVectorStore(node);
  const Xmm out = VectorOut(node);
  const Xmm scratch = VectorLike(node, kFloatScratch);
  const bool wide = IsWide(node->type);
  switch (node->op) {
    case Op::kLoad:
      return EmitVectorLoad(node);
    case Op::kBroadcast:
      return EmitBroadcast(node);
    case Op::kLaneNumbers:
      return vpmovzxbd(out, Word(Datum::Kind::kBits, 0x0706050403020100));
    case Op::kSwapLanes:
      if (const int64_t bytes = node->imm * node->LaneSize(node->type);
          bytes < kVectorSize / 2) {
        return vpshufd(out, VectorIn(node, 0),
                       bytes == 8 ? Parts(2, 3, 0, 1) : Parts(1, 0, 3, 2));
      }
      return vpermq(Whole(out), VectorIn(node, 0), Parts(2, 3, 0, 1));
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
      return EmitVectorShift(node);
    case Op::kConvert:
      return EmitVectorConversion(node);
    case Op::kZeroExtend:
      return vpmovzxdq(out, VectorIn(node, 0));
    case Op::kNarrow:
      return NarrowLanes(out, VectorIn(node, 0), node->cell);
    case Op::kBitcast:
      return vmovdqa(out, VectorIn(node, 0));
    case Op::kSqrt:
      return wide ? vsqrtpd(out, VectorIn(node, 0))
                  : vsqrtps(out, VectorIn(node, 0));
    case Op::kFma:
      vmovaps(scratch, VectorIn(node, 2));
      wide ? vfmadd231pd(scratch, VectorIn(node, 0), VectorIn(node, 1))
           : vfmadd231ps(scratch, VectorIn(node, 0), VectorIn(node, 1));
      return vmovaps(out, scratch);
    case Op::kSelect:
      return EmitVectorSelect(node);
    default:
      return EmitVectorBinary(node);
  }
}

void Generator::EmitBroadcast(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm from = IsFloating(node->type) ? FloatIn(node, 0) : Half(out);
  if (node->type == Type::kInt) vmovd(from, In(node, 0).cvt32());
  if (node->type == Type::kLong) vmovq(from, In64(node, 0));
  switch (node->LaneSize(node->type)) {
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

void Generator::EmitVectorLoad(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xbyak::Address cells = ptr[AddressOf(node)];
  if (1 << SizeShift(node->cell) == node->LaneSize(node->type)) {
    return vmovdqu(out, cells);
  }
  if (node->cell == Cell::kChar) return vpmovzxwd(out, cells);
  node->cell == Cell::kShort ? vpmovsxwd(out, cells) : vpmovsxbd(out, cells);
}

void Generator::EmitVectorStore(const Node* node) {
  const Node* value = node->inputs[2];
  const Xbyak::Address cells = ptr[AddressOf(node)];
  const int cell_size = 1 << SizeShift(node->cell);
  if (cell_size == value->LaneSize(value->type)) {
    return vmovdqu(cells, VectorIn(node, 2));
  }
  // Packing saturates, so each lane is first brought into the signed range.
  const Xmm packed = VectorLike(value, kFloatScratch);
  const Xmm half = Half(packed);
  NarrowLanes(packed, VectorIn(node, 2),
              cell_size == 1 ? Cell::kByte : Cell::kShort);
  vpackssdw(packed, packed, packed);
  if (packed.isYMM()) vpermq(Whole(packed), packed, Parts(0, 2, 0, 0));
  if (cell_size == 1) vpacksswb(half, half, half);
  switch (cell_size * node->lanes) {
    case 4:
      return vmovd(cells, half);
    case 8:
      return vmovq(cells, half);
    default:
      return vmovdqu(cells, half);
  }
}

void Generator::NarrowLanes(const Xmm& to, const Xmm& from, Cell cell) {
  const uint8_t spare_bits = 32 - (8 << SizeShift(cell));
  vpslld(to, from, spare_bits);
  cell == Cell::kChar ? vpsrld(to, to, spare_bits) : vpsrad(to, to, spare_bits);
}

void Generator::EmitVectorBinary(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm a = VectorIn(node, 0);
  const Xmm b = VectorIn(node, 1);
  const int size = node->LaneSize(node->type);
  const bool wide = IsWide(node->type);
  const bool floating = IsFloating(node->type);
  switch (node->op) {
    case Op::kAnd:
      return vpand(out, a, b);
    case Op::kOr:
      return vpor(out, a, b);
    case Op::kXor:
      return vpxor(out, a, b);
    case Op::kAdd:
      if (floating) return wide ? vaddpd(out, a, b) : vaddps(out, a, b);
      if (size < 4) return size == 1 ? vpaddb(out, a, b) : vpaddw(out, a, b);
      return wide ? vpaddq(out, a, b) : vpaddd(out, a, b);
    case Op::kSub:
      if (floating) return wide ? vsubpd(out, a, b) : vsubps(out, a, b);
      if (size < 4) return size == 1 ? vpsubb(out, a, b) : vpsubw(out, a, b);
      return wide ? vpsubq(out, a, b) : vpsubd(out, a, b);
    case Op::kMul:
      if (floating) return wide ? vmulpd(out, a, b) : vmulps(out, a, b);
      return wide ? EmitLongProduct(node) : vpmulld(out, a, b);
    case Op::kDiv:
      return wide ? vdivpd(out, a, b) : vdivps(out, a, b);
    default:
      TENON_UNREACHABLE();
  }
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
  if (!node->inputs[1]->IsConstant()) {
    const Xmm counts = VectorIn(node, 1);
    if (node->Is(Op::kShl)) return vpsllvd(out, in, counts);
    return node->Is(Op::kShr) ? vpsravd(out, in, counts)
                              : vpsrlvd(out, in, counts);
  }
  const bool wide = IsWide(node->type);
  const uint8_t count = node->inputs[1]->imm & (wide ? 63 : 31);
  if (node->Is(Op::kShr)) return vpsrad(out, in, count);
  if (node->Is(Op::kShl)) {
    return wide ? vpsllq(out, in, count) : vpslld(out, in, count);
  }
  wide ? vpsrlq(out, in, count) : vpsrld(out, in, count);
}

void Generator::EmitVectorConversion(const Node* node) {
  const Xmm out = VectorOut(node);
  const Xmm in = VectorIn(node, 0);
  const bool from_int = node->inputs[0]->type == Type::kInt;
  switch (node->type) {
    case Type::kLong:
      return vpmovsxdq(out, in);
    case Type::kFloat:
      return from_int ? vcvtdq2ps(out, in) : vcvtpd2ps(out, in);
    case Type::kDouble:
      return from_int ? vcvtdq2pd(out, in) : vcvtps2pd(out, in);
    default:
      vpshufd(Whole(out), in, Parts(0, 2, 0, 0));
      return vpermq(Whole(out), Whole(out), Parts(0, 2, 0, 0));
  }
}

void Generator::EmitVectorSelect(const Node* node) {
  const bool negated = IsNegation(node->condition);
  const Condition condition =
      negated ? Negate(node->condition) : node->condition;
  const bool wide = IsWide(node->type);
  const Xmm mask = VectorLike(node, kFloatScratch);
  const Xmm a = VectorIn(node, condition == Condition::kLess ? 1 : 0);
  const Xmm b = VectorIn(node, condition == Condition::kLess ? 0 : 1);
  if (condition == Condition::kEqual) {
    wide ? vpcmpeqq(mask, a, b) : vpcmpeqd(mask, a, b);
  } else {
    wide ? vpcmpgtq(mask, a, b) : vpcmpgtd(mask, a, b);
  }
  vpblendvb(VectorOut(node), VectorIn(node, negated ? 2 : 3),
            VectorIn(node, negated ? 3 : 2), mask);
}

}  // namespace tenon::jit::x64
