#include "jit/frontend/intrinsics/species.h"

#include "jit/frontend/intrinsics/tables.h"

namespace tenon::jit::intrinsics {

std::optional<Species> Species::Of(Call& call, const Node* klass,
                                   const Node* lane_type, const Node* length) {
  const ClassHandle lane = ConstantClass(call, lane_type);
  if (!call.MayGuard() || lane == ClassHandle::kNone || !length->IsConstant()) {
    return std::nullopt;
  }
  const ClassHandle array = call.runtime.ArrayClassOf(lane);
  if (array == ClassHandle::kNone) return std::nullopt;
  const Shape shape = {call.runtime.Describe(array).element, length->As<int>()};
  if (shape.lanes < 2 || shape.size() > call.machine.vector_size) {
    return std::nullopt;
  }
  return Of(call, klass, shape);
}

std::optional<Species> Species::Of(Call& call, const Node* klass, Shape shape) {
  Runtime& runtime = call.runtime;
  const ClassHandle given = ConstantClass(call, klass);
  const ClassHandle masks = runtime.DeclaredClass(
      call.callee.holder, "Ljdk/internal/vm/vector/VectorSupport$VectorMask;");
  if (given == ClassHandle::kNone) return std::nullopt;
  // With one field, that is where the payload is.
  const ClassFacts facts = runtime.Describe(given);
  if (facts.state != ClassFacts::State::kInitialized ||
      runtime.DescribeInstance(given).fields.size() != 1) {
    return std::nullopt;
  }
  call.builder.Assume(Assumption::Kind::kInitialized, given);
  call.graph.NoteLastingVectors();
  if (masks != ClassHandle::kNone && runtime.IsSubtype(given, masks)) {
    return Species(call, given, shape.AsIntegers(), Payload::kBooleans);
  }
  return Species(call, given, shape, Payload::kLanes);
}

std::optional<Species> Species::Companion(const Node* klass) const {
  return Of(call_, klass, shape_.AsIntegers());
}

std::optional<Species> Species::Indices(const Node* klass) const {
  return Of(call_, klass, shape_.Of(Cell::kInt));
}

Node* Species::Unbox(Node* object) const {
  call_.Guard(call_.builder.NotNull(object));
  call_.Guard({Condition::kHasClass, object, call_.graph.Class(klass_)});
  const Node* box = Unrefined(object);
  return box->Is(Op::kVectorBox) ? box->inputs[0]
                                 : lanes().Make(Op::kUnbox, {object},
                                                static_cast<int64_t>(payload_));
}

Result Species::Box(Node* vector) const {
  if (vector == nullptr) return std::nullopt;
  Graph& graph = call_.graph;
  const ClassHandle array = call_.runtime.PrimitiveArrayClass(
      is_mask() ? Cell::kBoolean : shape_.cell);
  Node* box =
      call_.builder.Append(Op::kVectorBox, Type::kRef,
                           {vector, graph.Class(klass_), graph.Class(array),
                            graph.Int(shape_.lanes)});
  box->cell = shape_.cell;
  box->imm = static_cast<int64_t>(payload_);
  box->flags = kNonNull | kExactClass;
  box->known_class = klass_;
  box->state = call_.StateBefore();
  return box;
}

std::optional<Masking> Masking::Of(const std::optional<Species>& species,
                                   const Node* klass, Node* mask) {
  if (!species) return std::nullopt;
  if (mask->IsNull()) return Masking(nullptr);
  const std::optional<Species> masks = species->Companion(klass);
  if (!masks) return std::nullopt;
  return Masking(masks->Unbox(mask));
}

Node* Masking::Apply(const Lanes& lanes, Node* result, Node* otherwise) const {
  if (mask_ == nullptr || result == nullptr) return result;
  return otherwise != nullptr ? lanes.Blend(mask_, result, otherwise)
                              : lanes.Binary(Op::kAnd, result, mask_);
}

}  // namespace tenon::jit::intrinsics
