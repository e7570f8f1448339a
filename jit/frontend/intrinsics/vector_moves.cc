// The operations of the Vector API that make vectors, or move their lanes. The
// library funnels all into a few methods, whose first arguments are constants
// once they are inlined. Whatever is declined here runs the library's own Java
// code.

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/species.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/lanes.h"

namespace tenon::jit::intrinsics {
namespace {

Node* AsInt(Call& call, Node* value) {
  return call.builder.Compute(Op::kConvert, Type::kInt, {value});
}

// Class, lane type, length, bits, mode.
Result FromBits(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  const Node* is_bit_set = call.arguments[4];
  if (!species || !is_bit_set->IsConstant()) return std::nullopt;
  Node* bits = call.arguments[3];
  return species->Box(is_bit_set->imm != 0
                          ? species->lanes().MaskOf(AsInt(call, bits))
                          : species->lanes().Broadcast(bits));
}

Node* FirstLanes(const Lanes& integers, Node* count) {
  Node* numbers = integers.LaneNumbers();
  if (integers.shape().cell == Cell::kLong) {
    const Lanes ints = integers.In(integers.shape().As(Cell::kInt));
    numbers = ints.Constant([](int half) { return int64_t{half / 2}; });
    return ints.Compare(Condition::kLess, numbers, ints.Broadcast(count));
  }
  return integers.Compare(Condition::kLess, numbers, integers.Broadcast(count));
}

// Class, lane type, length, offset, limit. Fewer than all lanes are in range.
Result LanesBelow(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  Node* count = call.builder.Compute(
      Op::kSub, Type::kInt,
      {AsInt(call, call.arguments[4]), AsInt(call, call.arguments[3])});
  return species->Box(FirstLanes(species->lanes(), count));
}

// Class, lane type, length, vector, scale.
Result AddIndex(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  const Lanes lanes = species->lanes();
  const Shape shape = species->shape();
  Node* vector = species->Unbox(3);
  Node* numbers =
      shape.is_floating()
          ? lanes.Convert(lanes.In(shape.Of(Cell::kInt)).LaneNumbers(),
                          Cell::kInt)
          : lanes.LaneNumbers();
  Node* scale = call.arguments[4];
  if (!scale->IsConstant(1)) {
    if (shape.cell > Cell::kInt) {
      scale = call.builder.Compute(Op::kConvert, TypeOf(shape.cell), {scale});
    }
    numbers = lanes.Binary(Op::kMul, numbers, lanes.Broadcast(scale));
  }
  return species->Box(lanes.Binary(Op::kAdd, vector, numbers));
}

// Class, lane type, length, vector or mask, index.
Result Extract(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  Builder& builder = call.builder;
  Node* vector = species->Unbox(3);
  Node* index = call.arguments[4];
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

// Class, lane type, length, vector, index, bits.
Result Insert(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  const Lanes integers = species->lanes().In(species->shape().AsIntegers());
  Node* vector = species->Unbox(3);
  Node* index = integers.Broadcast(
      call.builder.Compute(Op::kConvert, Type::kLong, {call.arguments[4]}));
  Node* is_chosen =
      integers.Compare(Condition::kEqual, index, integers.LaneNumbers());
  return species->Box(
      integers.Blend(is_chosen, integers.Broadcast(call.arguments[5]), vector));
}

// The arguments from `first` on are an array or null, and an offset. `more` are
// the value of a store, and any mask.
Node* Reach(Call& call, Op op, Shape shape, size_t first,
            std::initializer_list<Node*> more) {
  auto [access, may_fault] = RawPlaceOf(call, shape.cell, call.arguments[first],
                                        call.arguments[first + 1]);
  access.flags |= kBulkData;
  Node* node = call.builder.Update(
      op, op == Op::kLoad ? TypeOf(shape.cell) : Type::kVoid, access, more);
  node->lanes = static_cast<uint8_t>(shape.lanes);
  if (may_fault) node->state = call.StateForHandlers();
  return node;
}

// Class, lane type, length, object, offset.
Result Load(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  if (!species->is_mask()) {
    return species->Box(Reach(call, Op::kLoad, species->shape(), 3, {}));
  }
  const Lanes lanes = species->lanes();
  Node* booleans = lanes.Convert(
      Reach(call, Op::kLoad, species->shape().Of(Cell::kByte), 3, {}),
      Cell::kByte);
  return species->Box(
      lanes.Compare(Condition::kNotEqual, booleans, lanes.Constant(0)));
}

// Class, lane type, length, object, offset, whether it is a segment, vector.
Result Store(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  if (!species) return std::nullopt;
  const Shape shape = species->shape();
  const Lanes stored =
      species->lanes().In(species->is_mask() ? shape.Of(Cell::kByte) : shape);
  Node* vector = species->Unbox(6);
  if (species->is_mask()) {
    vector = stored.Unary(Op::kNeg, stored.Convert(vector, shape.cell));
  }
  Reach(call, Op::kStore, stored.shape(), 3, {vector});
  return nullptr;
}

// Lanes beyond the shape must not touch memory either.
Node* MaskForMemory(const Species& species, const Masking& masking) {
  return species.shape().size() < kVectorSize / 2
             ? species.lanes().ClearRest(masking.mask())
             : masking.mask();
}

// Class, mask's class, lane type, length, object, offset, whether it is a
// segment, mask, whether all lanes are within bounds.
Result LoadMasked(Call& call) {
  const auto species = Species::Of(call, 0, 2, 3);
  const auto masking =
      species ? Masking::Of(call, *species, 1, 7) : std::nullopt;
  if (!species || !masking || masking->mask() == nullptr) return std::nullopt;
  const Shape shape = species->shape();
  if (call.arguments[8]->IsConstant(1)) {
    return species->Box(
        masking->Apply(species->lanes(), Reach(call, Op::kLoad, shape, 4, {})));
  }
  if (shape.cell < Cell::kInt) return std::nullopt;
  return species->Box(
      Reach(call, Op::kLoad, shape, 4, {MaskForMemory(*species, *masking)}));
}

// The same up to the vector and the mask.
Result StoreMasked(Call& call) {
  const auto species = Species::Of(call, 0, 2, 3);
  const auto masking =
      species ? Masking::Of(call, *species, 1, 8) : std::nullopt;
  if (!species || !masking || masking->mask() == nullptr ||
      species->shape().cell < Cell::kInt) {
    return std::nullopt;
  }
  Reach(call, Op::kStore, species->shape(), 4,
        {species->Unbox(7), MaskForMemory(*species, *masking)});
  return nullptr;
}

// Class, shuffle's class, mask's class, lane type, length, vector, shuffle,
// mask.
Result Rearrange(Call& call) {
  const auto species = Species::Of(call, 0, 3, 4);
  if (!species) return std::nullopt;
  const auto shuffles = species->Companion(1);
  const auto masking = Masking::Of(call, *species, 2, 7);
  if (!shuffles || !masking) return std::nullopt;
  const Lanes lanes = species->lanes();
  Node* vector = species->Unbox(5);
  return species->Box(
      masking->Apply(lanes, lanes.Rearrange(vector, shuffles->Unbox(6))));
}

// Null if the lanes cannot be made integers.
Node* IndicesIn(const Species& species, size_t argument) {
  return species.lanes()
      .In(species.shape().AsIntegers())
      .Convert(species.Unbox(argument), species.shape().cell);
}

// Class, mask's class, lane type, length, indices, vector, mask.
Result SelectFrom(Call& call) {
  const auto species = Species::Of(call, 0, 2, 3);
  const auto masking =
      species ? Masking::Of(call, *species, 1, 6) : std::nullopt;
  Node* indices = species ? IndicesIn(*species, 4) : nullptr;
  if (!species || !masking || indices == nullptr) return std::nullopt;
  const Lanes lanes = species->lanes();
  return species->Box(
      masking->Apply(lanes, lanes.Rearrange(species->Unbox(5), indices)));
}

// Class, lane type, length, indices, the first vector, the second.
Result SelectFromTwo(Call& call) {
  const auto species = Species::Of(call, 0, 1, 2);
  Node* indices = species ? IndicesIn(*species, 3) : nullptr;
  if (!species || indices == nullptr) return std::nullopt;
  const Lanes integers = species->lanes().In(species->shape().AsIntegers());
  Node* length = integers.Constant(species->shape().lanes);
  Node* first = integers.Rearrange(species->Unbox(4), indices);
  Node* second = integers.Rearrange(species->Unbox(5), indices);
  return species->Box(integers.Blend(
      integers.Compare(Condition::kEqual,
                       integers.Binary(Op::kAnd, indices, length), length),
      second, first));
}

// Class, mask's class, lane type, length, if false, if true, mask.
Result Blend(Call& call) {
  const auto species = Species::Of(call, 0, 2, 3);
  const auto masking =
      species ? Masking::Of(call, *species, 1, 6) : std::nullopt;
  if (!species || !masking) return std::nullopt;
  Node* if_false = species->Unbox(4);
  return species->Box(
      masking->Apply(species->lanes(), species->Unbox(5), if_false));
}

// The numbers of the set bits, a byte each, the lowest first.
Node* PlacesOfBits(Call& call, Node* bits, int count) {
  Builder& builder = call.builder;
  Node* places = call.graph.Long(0);
  for (int bit = count; bit-- > 0;) {
    Node* pushed = builder.Compute(
        Op::kOr, Type::kLong,
        {builder.Compute(Op::kShl, Type::kLong, {places, call.graph.Int(8)}),
         call.graph.Long(bit)});
    Node* is_set =
        builder.Compute(Op::kAnd, Type::kInt, {bits, call.graph.Int(1 << bit)});
    places = builder.Select({Condition::kNotEqual, is_set, call.graph.Int(0)},
                            pushed, places);
  }
  return places;
}

// Operation, class, mask's class, lane type, length, vector, mask.
Result CompressOrExpand(Call& call) {
  enum : uint8_t { kCompress = 26, kExpand, kCompressMask };
  const Node* operation = call.arguments[0];
  const auto species = Species::Of(call, 1, 3, 4);
  const auto masks = species ? species->Companion(2) : std::nullopt;
  if (!species || !masks || !operation->IsConstant()) return std::nullopt;
  const Lanes integers = masks->lanes();
  const Shape shape = integers.shape();
  Node* mask = masks->Unbox(6);
  Node* bits = integers.BitsOf(mask);
  Node* first_lanes = FirstLanes(
      integers, call.builder.Compute(Op::kPopCount, Type::kInt, {bits}));
  if (operation->imm == kCompressMask) return masks->Box(first_lanes);
  if (shape.lanes > 8) return std::nullopt;
  Node* indices = nullptr;
  if (operation->imm == kCompress) {
    indices =
        integers.Convert(integers.In({Cell::kLong, 2})
                             .Broadcast(PlacesOfBits(call, bits, shape.lanes)),
                         Cell::kByte);
    mask = first_lanes;
  } else {
    // A lane takes the next after those that the true lanes below it have
    // taken.
    Node* below =
        integers.Constant([](int lane) { return (int64_t{1} << lane) - 1; });
    indices = integers.Unary(
        Op::kPopCount,
        integers.Binary(Op::kAnd, integers.Broadcast(bits), below));
  }
  return species->Box(integers.Binary(
      Op::kAnd, integers.Rearrange(species->Unbox(5), indices), mask));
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
    {"load",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/Object;JZLjava/lang/Object;J" TENON_JIT_OF_VECTORS(
         VectorSpecies)
         TENON_JIT_OF_VECTORS(LoadOperation) ")" TENON_JIT_OF_VECTORS(
             VectorPayload),
     Load},
    {"loadMasked",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/Object;JZ" TENON_JIT_OF_VECTORS(
         VectorMask) "ILjava/lang/Object;J" TENON_JIT_OF_VECTORS(VectorSpecies)
         TENON_JIT_OF_VECTORS(
             LoadVectorMaskedOperation) ")" TENON_JIT_OF_VECTORS(Vector),
     LoadMasked},
    {"store",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/Object;JZ" TENON_JIT_OF_VECTORS(
         VectorPayload) "Ljava/lang/Object;J" TENON_JIT_OF_VECTORS(StoreVectorOperation) ")V",
     Store},
    {"storeMasked",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/Object;JZ" TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(VectorMask) "Ljava/lang/"
                                          "Object;J" TENON_JIT_OF_VECTORS(
                                              StoreVectorMaskedOperation) ")"
                                                                          "V",
     StoreMasked},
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
