// The operations of the Vector API that make vectors, or move their lanes. The
// library funnels all into a few methods, whose first arguments are constants
// once they are inlined. Whatever is declined here runs the library's own Java
// code.

#include <cstdint>
#include <optional>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
#include "jit/frontend/intrinsics/species.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/lanes.h"

namespace tenon::jit::intrinsics {
namespace {

Node* AsInt(Call& call, Node* value) {
  return call.builder.Compute(Op::kConvert, Type::kInt, {value});
}

Result FromBits(Call& call) {
  const auto [klass, lane_type, length, bits, is_bit_set] = First<5>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species || !is_bit_set->IsConstant()) return std::nullopt;
  return species->Box(is_bit_set->imm != 0
                          ? species->lanes().MaskOf(AsInt(call, bits))
                          : species->lanes().Broadcast(bits));
}

Node* FirstLanes(const Lanes& integers, Node* count) {
  if (integers.shape().cell == Cell::kLong) {
    const Lanes ints = integers.In(integers.shape().As(Cell::kInt));
    Node* numbers = ints.Constant([](int half) { return int64_t{half / 2}; });
    return ints.Compare(Condition::kLess, numbers, ints.Broadcast(count));
  }
  Node* numbers = integers.LaneNumbers();
  return integers.Compare(Condition::kLess, numbers, integers.Broadcast(count));
}

// Fewer than all lanes are in range.
Result LanesBelow(Call& call) {
  const auto [klass, lane_type, length, offset, limit] = First<5>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  Node* count = call.builder.Compute(Op::kSub, Type::kInt,
                                     {AsInt(call, limit), AsInt(call, offset)});
  return species->Box(FirstLanes(species->lanes(), count));
}

Result AddIndex(Call& call) {
  auto [klass, lane_type, length, object, scale] = First<5>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  const Lanes lanes = species->lanes();
  const Shape shape = species->shape();
  Node* vector = species->Unbox(object);
  Node* numbers =
      shape.is_floating()
          ? lanes.Convert(lanes.In(shape.Of(Cell::kInt)).LaneNumbers(),
                          Cell::kInt)
          : lanes.LaneNumbers();
  if (!scale->IsConstant(1)) {
    if (shape.cell > Cell::kInt) {
      scale = call.builder.Compute(Op::kConvert, TypeOf(shape.cell), {scale});
    }
    numbers = lanes.Binary(Op::kMul, numbers, lanes.Broadcast(scale));
  }
  return species->Box(lanes.Binary(Op::kAdd, vector, numbers));
}

// From a vector or a mask.
Result Extract(Call& call) {
  const auto [klass, lane_type, length, object, index] = First<5>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  Builder& builder = call.builder;
  Node* vector = species->Unbox(object);
  Node* lane =
      species->is_mask()
          ? builder.Compute(
                Op::kAnd, Type::kInt,
                {builder.Compute(Op::kShr, Type::kInt,
                                 {species->lanes().BitsOf(vector), index}),
                 call.graph.Int(1)})
          : species->lanes().Lane(vector, index);
  return lane->type == Type::kLong
             ? lane
             : builder.Compute(Op::kConvert, Type::kLong, {lane});
}

Result Insert(Call& call) {
  const auto [klass, lane_type, length, object, index, bits] = First<6>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  const Lanes integers = species->lanes().In(species->shape().AsIntegers());
  Node* vector = species->Unbox(object);
  Node* indices = integers.Broadcast(
      call.builder.Compute(Op::kConvert, Type::kLong, {index}));
  Node* is_chosen =
      integers.Compare(Condition::kEqual, indices, integers.LaneNumbers());
  return species->Box(
      integers.Blend(is_chosen, integers.Broadcast(bits), vector));
}

Result Rearrange(Call& call) {
  const auto [klass, shuffle_class, mask_class, lane_type, length, object,
              shuffle, mask] = First<8>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  const auto shuffles = species->Companion(shuffle_class);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!shuffles || !masking) return std::nullopt;
  const Lanes lanes = species->lanes();
  Node* vector = species->Unbox(object);
  return species->Box(
      masking->Apply(lanes, lanes.Rearrange(vector, shuffles->Unbox(shuffle))));
}

// The library casts floating point to an integer of the kind `via`.
Node* IndicesIn(const Species& species, Node* object, Cell via) {
  const Shape shape = species.shape();
  const Lanes lanes = species.lanes();
  Node* vector = species.Unbox(object);
  if (!shape.is_floating()) return vector;
  return lanes.In(shape.AsIntegers())
      .Convert(lanes.In(shape.Of(via)).Convert(vector, shape.cell), via);
}

Result SelectFrom(Call& call) {
  const auto [klass, mask_class, lane_type, length, chooser, source, mask] =
      First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!species || !masking) return std::nullopt;
  const Lanes lanes = species->lanes();
  Node* indices = IndicesIn(*species, chooser, lanes.shape().AsIntegers().cell);
  return species->Box(
      masking->Apply(lanes, lanes.Rearrange(species->Unbox(source), indices)));
}

Result SelectFromTwo(Call& call) {
  const auto [klass, lane_type, length, chooser, lower, upper] = First<6>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  const Lanes integers = species->lanes().In(species->shape().AsIntegers());
  Node* indices = IndicesIn(*species, chooser, Cell::kInt);
  Node* count = integers.Constant(species->shape().lanes);
  Node* first = integers.Rearrange(species->Unbox(lower), indices);
  Node* second = integers.Rearrange(species->Unbox(upper), indices);
  return species->Box(integers.Blend(
      integers.Compare(Condition::kEqual,
                       integers.Binary(Op::kAnd, indices, count), count),
      second, first));
}

Result Blend(Call& call) {
  const auto [klass, mask_class, lane_type, length, if_false, if_true, mask] =
      First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!species || !masking) return std::nullopt;
  Node* otherwise = species->Unbox(if_false);
  return species->Box(
      masking->Apply(species->lanes(), species->Unbox(if_true), otherwise));
}

// `Lanes::PlacesOf`. Up to eight lanes' numbers fit in a long, a byte each.
Node* PlacesOf(Call& call, const Lanes& integers, Node* bits) {
  if (integers.shape().lanes > 8 || !call.machine.has_bit_fields) {
    return integers.PlacesOf(bits);
  }
  const auto with = [&](Op op, Node* left, Node* right) {
    return call.builder.Compute(op, Type::kLong, {left, right});
  };
  Node* ones = with(Op::kDepositBits,
                    call.builder.Compute(Op::kZeroExtend, Type::kLong, {bits}),
                    call.graph.Long(0x0101010101010101));
  Node* places = with(Op::kExtractBits, call.graph.Long(0x0706050403020100),
                      with(Op::kMul, ones, call.graph.Long(0xff)));
  return integers.Convert(integers.In({Cell::kLong, 2}).Broadcast(places),
                          Cell::kByte);
}

Result CompressOrExpand(Call& call) {
  enum : uint8_t { kCompress = 26, kExpand, kCompressMask };
  const auto [operation, klass, mask_class, lane_type, length, object, mask] =
      First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masks = species ? species->Companion(mask_class) : std::nullopt;
  if (!species || !masks || !operation->IsConstant()) return std::nullopt;
  const Lanes integers = masks->lanes();
  Node* filled = masks->Unbox(mask);
  Node* bits = integers.BitsOf(filled);
  if (operation->imm != kExpand) {
    filled = FirstLanes(
        integers, call.builder.Compute(Op::kPopCount, Type::kInt, {bits}));
  }
  if (operation->imm == kCompressMask) return masks->Box(filled);
  Node* indices = operation->imm == kCompress ? PlacesOf(call, integers, bits)
                                              : integers.CountBelow(bits);
  return species->Box(integers.Binary(
      Op::kAnd, integers.Rearrange(species->Unbox(object), indices), filled));
}

Result Same(Call& call) { return call.arguments[0]; }

constexpr Row kSupport[] = {
    {"fromBitsCoerced",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS
     "IJI" TENON_JIT_OF_VECTORS(VectorSpecies) TENON_JIT_OF_VECTORS(
         FromBitsCoercedOperation) ")" TENON_JIT_OF_VECTORS(VectorPayload),
     FromBits},
    {"indexPartiallyInUpperRange",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS "IJJ" TENON_JIT_OF_VECTORS(
         IndexPartiallyInUpperRangeOperation) ")" TENON_JIT_OF_VECTORS(VectorMask),
     LanesBelow},
    {"indexVector",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) "I" TENON_JIT_OF_VECTORS(VectorSpecies)
         TENON_JIT_OF_VECTORS(IndexOperation) ")" TENON_JIT_OF_VECTORS(Vector),
     AddIndex},
    {"extract",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_OF_VECTORS(
         VectorPayload) "I" TENON_JIT_OF_VECTORS(VecExtractOp) ")J",
     Extract},
    {"insert",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) "IJ" TENON_JIT_OF_VECTORS(
         VecInsertOp) ")" TENON_JIT_OF_VECTORS(Vector),
     Insert},
    {"rearrangeOp",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(VectorShuffle)
         TENON_JIT_OF_VECTORS(VectorMask) TENON_JIT_OF_VECTORS(
             VectorRearrangeOp) ")" TENON_JIT_OF_VECTORS(Vector),
     Rearrange},
    {"selectFromOp",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(VectorMask) TENON_JIT_OF_VECTORS(
             VectorSelectFromOp) ")" TENON_JIT_OF_VECTORS(Vector),
     SelectFrom},
    {"selectFromTwoVectorOp",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(Vector)
             TENON_JIT_OF_VECTORS(SelectFromTwoVector) ")" TENON_JIT_OF_VECTORS(
                 Vector),
     SelectFromTwo},
    {"blend",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(VectorMask) TENON_JIT_OF_VECTORS(
             VectorBlendOp) ")" TENON_JIT_OF_VECTORS(Vector),
     Blend},
    {"compressExpandOp",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(CompressExpandOperation) ")" TENON_JIT_OF_VECTORS(
             VectorPayload),
     CompressOrExpand},
    {"maybeRebox",
     "(" TENON_JIT_OF_VECTORS(VectorPayload) ")" TENON_JIT_OF_VECTORS(
         VectorPayload),
     Same},
};

constexpr Holder kTable[] = {{TENON_JIT_VECTOR_SUPPORT, kSupport}};

}  // namespace

Table VectorMoveTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
