// Unsafe's accessors. A name spells out an action, a type and an ordering, as
// in get-Int-Acquire, and the arguments are the Unsafe, an object and an
// offset.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "classfile/class_file.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/builder.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

// An action comes before any other that its name begins with.
constexpr std::pair<std::string_view, Op> kActions[] = {
    {"getAndAdd", Op::kFetchAdd},
    {"getAndSet", Op::kExchange},
    {"get", Op::kLoad},
    {"put", Op::kStore},
    {"compareAndSet", Op::kCompareAndSet},
    {"weakCompareAndSet", Op::kCompareAndSet},
    {"compareAndExchange", Op::kCompareAndExchange},
};

constexpr std::pair<std::string_view, Cell> kCells[] = {
    {"Boolean", Cell::kBoolean}, {"Byte", Cell::kByte},
    {"Char", Cell::kChar},       {"Short", Cell::kShort},
    {"Int", Cell::kInt},         {"Long", Cell::kLong},
    {"Float", Cell::kFloat},     {"Double", Cell::kDouble},
    {"Reference", Cell::kRef},
};

template <typename T, size_t kSize>
std::optional<T> TakeWord(
    std::string_view& name,
    const std::pair<std::string_view, T> (&words)[kSize]) {
  for (const auto& [word, meaning] : words) {
    if (name.starts_with(word)) {
      name.remove_prefix(word.size());
      return meaning;
    }
  }
  return std::nullopt;
}

}  // namespace

// A weak load of an ordinary field is right too, if slower while marking.
bool Intrinsics::MayBeReferent(const Access& access) {
  if (access.cell != Cell::kRef || access.base->type != Type::kRef ||
      (access.index->IsConstant() &&
       access.index->imm != runtime_.layout().referent)) {
    return false;
  }
  const ClassHandle known = access.base->known_class;
  const ClassHandle reference =
      runtime_.DeclaredClass(facts_.holder, "Ljava/lang/ref/Reference;");
  return known == ClassHandle::kNone || reference == ClassHandle::kNone ||
         runtime_.Describe(known).is_interface ||
         runtime_.IsSubtype(known, reference) ||
         runtime_.IsSubtype(reference, known);
}

bool Intrinsics::IsBulkData(const Access& access) {
  if (access.cell == Cell::kRef) return false;
  const ClassHandle known = access.base->known_class;
  return access.base->type != Type::kRef ||
         (known != ClassHandle::kNone &&
          runtime_.Describe(known).element != Cell::kRef);
}

// A state that can only be thrown from. Unlike a whole one it keeps hardly any
// value alive, so it costs the code next to nothing.
FrameState* Intrinsics::StateForHandlers(Activation& activation,
                                         Resume resume) {
  const uint32_t bci = activation.at_.bci();
  const uint32_t locals = activation.code_.max_locals;
  FrameState* state = activation.NewState(bci, locals, resume);
  if (activation.caller_ != nullptr) {
    state->caller = StateForHandlers(*activation.caller_, Resume::kAfterCall);
  }
  const auto handlers = activation.flow_.handlers().At(bci);
  for (uint32_t local = 0; local < locals; ++local) {
    if (std::ranges::none_of(handlers,
                             [&](classfile::ExceptionHandler handler) {
                               return activation.flow_.liveness().IsLive(
                                   handler.handler_bci, local);
                             })) {
      state->values[local] = nullptr;
    }
  }
  return state;
}

Intrinsics::Result Intrinsics::AccessUnsafely() {
  if (!facts_.annotations.Has(classfile::VmAnnotation::kIntrinsicCandidate) ||
      !facts_.descriptor.starts_with("(Ljava/lang/Object;J")) {
    return std::nullopt;
  }
  std::string_view ordering = facts_.name;
  const std::optional<Op> op = TakeWord(ordering, kActions);
  const std::optional<Cell> cell = TakeWord(ordering, kCells);
  if (!op || !cell) return std::nullopt;
  const bool is_atomic = *op != Op::kLoad && *op != Op::kStore;
  if (is_atomic && (*cell < Cell::kInt || IsFloating(TypeOf(*cell)))) {
    return std::nullopt;
  }

  Access access = {*cell, arguments_[1], 0, kUnsafe, arguments_[2]};
  if (access.base->IsNull()) {
    access.base = std::exchange(access.index, graph_.Long(0));
  } else if (!access.base->Has(kNonNull) && *cell != Cell::kRef) {
    access.flags |= kNullableBase;
  }
  const bool may_fault =
      *cell != Cell::kRef &&
      (access.base->type != Type::kRef || (access.flags & kNullableBase) != 0);
  const auto finish = [&](Node* node) {
    if (may_fault) node->state = StateForHandlers(caller_, Resume::kExecute);
    return node;
  };
  const Arguments operands = arguments_.subspan(3);
  if (is_atomic) {
    return finish(builder_.Update(*op, ResultType(), access, operands));
  }
  // The compiler keeps unsafe accesses in order, and so does the processor but
  // for a store before a load.
  if (*op == Op::kStore) {
    if (ordering == "Volatile") access.flags |= kVolatile;
    if ((ordering.empty() || ordering == "Unaligned") && IsBulkData(access)) {
      access.flags |= kBulkData;
    }
    finish(builder_.Update(Op::kStore, Type::kVoid, access, operands));
    if (ordering == "Volatile") builder_.Fence(/*store_before_load=*/true);
    return nullptr;
  }
  if (ordering == "Volatile" || ordering == "Acquire") {
    access.flags |= kVolatile;
  }
  if (MayBeReferent(access)) access.flags |= kWeak;
  if (*cell != Cell::kBoolean) return finish(builder_.Load(access));
  access.cell = Cell::kByte;
  return builder_.BitOf(
      {Condition::kNotEqual, finish(builder_.Load(access)), graph_.Int(0)});
}

}  // namespace tenon::jit
