// The operations of the Vector API that load and store. The library has checked
// their bounds, and gives each an array or null, and an offset, as to Unsafe.

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
#include "jit/frontend/intrinsics/species.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"

namespace tenon::jit::intrinsics {
namespace {

// `more` are the value of a store, and any mask.
Node* Reach(Call& call, Op op, Shape shape, Node* base, Node* offset,
            std::initializer_list<Node*> more = {}) {
  auto [access, may_fault] = RawPlaceOf(call, shape.cell, base, offset);
  access.flags |= kBulkData;
  Node* node = call.builder.Update(
      op, op == Op::kLoad ? TypeOf(shape.cell) : Type::kVoid, access, more);
  node->lanes = static_cast<uint8_t>(shape.lanes);
  if (may_fault) node->state = call.StateForHandlers();
  return node;
}

Result Load(Call& call) {
  const auto [klass, lane_type, length, base, offset] = First<5>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  if (!species->is_mask()) {
    return species->Box(Reach(call, Op::kLoad, species->shape(), base, offset));
  }
  const Lanes lanes = species->lanes();
  Node* booleans = lanes.Convert(
      Reach(call, Op::kLoad, species->shape().Of(Cell::kByte), base, offset),
      Cell::kByte);
  return species->Box(
      lanes.Compare(Condition::kNotEqual, booleans, lanes.Constant(0)));
}

Result Store(Call& call) {
  const auto [klass, lane_type, length, base, offset, is_segment, object] =
      First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  const Shape shape = species->shape();
  const Lanes stored =
      species->lanes().In(species->is_mask() ? shape.Of(Cell::kByte) : shape);
  Node* vector = species->Unbox(object);
  if (species->is_mask()) {
    vector = stored.Unary(Op::kNeg, stored.Convert(vector, shape.cell));
  }
  Reach(call, Op::kStore, stored.shape(), base, offset, {vector});
  return nullptr;
}

Result LoadMasked(Call& call) {
  const auto [klass, mask_class, lane_type, length, base, offset, is_segment,
              mask, is_all_in_bounds] = First<9>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!species || !masking || masking->mask() == nullptr) return std::nullopt;
  const Lanes lanes = species->lanes();
  return species->Box(
      is_all_in_bounds->IsConstant(1)
          ? masking->Apply(lanes,
                           Reach(call, Op::kLoad, lanes.shape(), base, offset))
          : Reach(call, Op::kLoad, lanes.shape(), base, offset,
                  {lanes.ForMemory(masking->mask())}));
}

Result StoreMasked(Call& call) {
  const auto [klass, mask_class, lane_type, length, base, offset, is_segment,
              object, mask] = First<9>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!species || !masking || masking->mask() == nullptr) return std::nullopt;
  Reach(call, Op::kStore, species->shape(), base, offset,
        {species->Unbox(object), species->lanes().ForMemory(masking->mask())});
  return nullptr;
}

// Of an array's element. The index is not negative.
Node* OffsetOf(Call& call, Cell cell, Node* index) {
  Builder& builder = call.builder;
  Node* bytes =
      builder.Compute(Op::kShl, Type::kLong,
                      {builder.Compute(Op::kZeroExtend, Type::kLong, {index}),
                       call.graph.Int(SizeShift(cell))});
  return builder.Compute(Op::kAdd, Type::kLong,
                         {bytes, call.graph.Long(FirstElementOffset(cell))});
}

// For bytes and shorts the library passes the map and not its indices. So they
// are checked again, since another thread may have changed them.
Node* GatherNarrow(Call& call, const Lanes& lanes, Node* array, Node* start,
                   Node* map, Node* map_start) {
  Graph& graph = call.graph;
  const Shape shape = lanes.shape();
  const Lanes ints = lanes.In({Cell::kInt, std::min(shape.lanes, 8)});
  const Lanes piece = lanes.In(ints.shape().Of(shape.cell));
  const auto gather_from = [&](int lane) {
    Node* place = call.builder.Compute(Op::kAdd, Type::kInt,
                                       {map_start, graph.Int(lane)});
    Node* listed = Reach(call, Op::kLoad, ints.shape(), map,
                         OffsetOf(call, Cell::kInt, place));
    Node* indices = ints.Binary(Op::kAdd, listed, ints.Broadcast(start));
    Node* strays = ints.Compare(Condition::kAboveOrEqual, indices,
                                ints.Broadcast(call.builder.LengthOf(array)));
    call.Guard({Condition::kEqual, ints.BitsOf(strays), graph.Int(0)});
    Node* words = ints.Make(Op::kGather, {array, indices},
                            static_cast<int64_t>(shape.cell));
    return piece.Convert(ints.Shift(Op::kUnsignedShr, words, 32 - shape.bits()),
                         Cell::kInt);
  };
  if (piece.shape() == shape) return gather_from(0);
  // Eight lanes are as many longs as each has bytes.
  const int size = SizeOf(shape.cell);
  Node* newest = nullptr;
  return lanes.In(shape.As(Cell::kLong)).Assemble([&](int word) {
    if (word % size == 0) newest = gather_from(word / size * 8);
    return lanes.In({Cell::kLong, 2}).Lane(newest, graph.Int(word % size));
  });
}

// The library has checked the indices of all lanes, whatever the mask.
Result Gather(Call& call) {
  const auto [klass, mask_class, lane_type, length, index_class, array, offset,
              indices, mask, container, start, map, map_start] =
      First<13>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!species || !masking) return std::nullopt;
  const Lanes lanes = species->lanes();
  const Cell cell = species->shape().cell;
  call.Guard(call.builder.NotNull(array));
  if (cell < Cell::kInt) {
    return species->Box(masking->Apply(
        lanes, GatherNarrow(call, lanes, array, start, map, map_start)));
  }
  const auto ints = species->Indices(index_class);
  if (!ints) return std::nullopt;
  return species->Box(masking->Apply(
      lanes, lanes.Make(Op::kGather, {array, ints->Unbox(indices)},
                        static_cast<int64_t>(cell))));
}

// Lane by lane, so that the last of two with one index wins.
Result Scatter(Call& call) {
  const auto [klass, mask_class, lane_type, length, index_class, array, offset,
              index_object, object, mask] = First<10>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  const auto ints = species ? species->Indices(index_class) : std::nullopt;
  if (!species || !masking || !ints) return std::nullopt;
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  const Lanes lanes = species->lanes().In(species->shape().AsIntegers());
  const Cell cell = lanes.shape().cell;
  // No guard may follow the first store.
  call.Guard(builder.NotNull(array));
  Node* indices = ints->Unbox(index_object);
  Node* vector = species->Unbox(object);
  Node* bits = masking->mask() != nullptr ? lanes.BitsOf(masking->mask())
                                          : graph.Int(-1);
  for (int lane = 0; lane < lanes.shape().lanes; ++lane) {
    Node* bit =
        builder.Compute(Op::kAnd, Type::kInt, {bits, graph.Int(1 << lane)});
    const Fork fork =
        builder.Branch({Condition::kNotEqual, bit, graph.Int(0)}, 0.5F);
    builder.Enter(fork.if_true);
    Node* place =
        OffsetOf(call, cell, ints->lanes().Lane(indices, graph.Int(lane)));
    builder.Update(Op::kStore, Type::kVoid,
                   {cell, array, 0, kUnsafe | kBulkData, place},
                   std::array{lanes.Lane(vector, graph.Int(lane))});
    builder.Join(std::array{Path{builder.Leave()}, Path{fork.if_false}});
  }
  return nullptr;
}

constexpr Row kSupport[] = {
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
    {"loadWithMap",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_CLASS
     "Ljava/lang/Object;J" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(
         VectorMask) "Ljava/lang/Object;I[II" TENON_JIT_OF_VECTORS(VectorSpecies)
         TENON_JIT_OF_VECTORS(
             LoadVectorOperationWithMap) ")" TENON_JIT_OF_VECTORS(Vector),
     Gather},
    {"storeWithMap",
     "(" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_CLASS
     "Ljava/lang/Object;J" TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(
             VectorMask) "Ljava/lang/"
                         "Object;I[II" TENON_JIT_OF_VECTORS(
                             StoreVectorOperationWithMap) ")V",
     Scatter},
};

constexpr Holder kTable[] = {{TENON_JIT_VECTOR_SUPPORT, kSupport}};

}  // namespace

Table VectorMemoryTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
