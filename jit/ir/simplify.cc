#include "jit/ir/simplify.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

constexpr Range kAnyInt = {std::numeric_limits<int32_t>::min(),
                           std::numeric_limits<int32_t>::max()};

constexpr Range kAnyLong = {INT64_MIN, INT64_MAX};
// How deep the range of a long is looked for.
constexpr int kMostTerms = 3;

int BitsOf(Type type) { return IsWide(type) ? 64 : 32; }

uint64_t Unsigned(const Node* constant) {
  return IsWide(constant->type) ? static_cast<uint64_t>(constant->imm)
                                : static_cast<uint32_t>(constant->imm);
}

// A float widens to a double exactly.
double FloatingValue(const Node* constant) {
  return constant->type == Type::kFloat
             ? std::bit_cast<float>(static_cast<uint32_t>(constant->imm))
             : std::bit_cast<double>(constant->imm);
}

// Rounding twice does no harm to +, -, *, / and square root: a double has more
// than twice a float's precision.
Node* FloatingConstant(Graph& graph, Type type, double value) {
  return type == Type::kFloat ? graph.Float(static_cast<float>(value))
                              : graph.Double(value);
}

template <typename Integer>
Integer Saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<Integer>(value);
}

Range RangeOf(Cell cell) {
  switch (cell) {
    case Cell::kBoolean:
      return {0, 1};
    case Cell::kByte:
      return {INT8_MIN, INT8_MAX};
    case Cell::kChar:
      return {0, UINT16_MAX};
    case Cell::kShort:
      return {INT16_MIN, INT16_MAX};
    default:
      return kAnyInt;
  }
}

Node* FoldConversion(Graph& graph, Type to, const Node* from) {
  if (!IsFloating(from->type)) {
    if (to == Type::kFloat) return graph.Float(static_cast<float>(from->imm));
    if (to == Type::kDouble) {
      return graph.Double(static_cast<double>(from->imm));
    }
    return graph.Constant(to, from->imm);
  }
  const double value = FloatingValue(from);
  if (to == Type::kInt) return graph.Int(Saturate<int32_t>(value));
  if (to == Type::kLong) return graph.Long(Saturate<int64_t>(value));
  return FloatingConstant(graph, to, value);
}

Node* FoldUnary(Graph& graph, const Node* node, const Node* x) {
  const int spare_bits = 64 - BitsOf(x->type);
  const uint64_t sign = uint64_t{1} << (BitsOf(x->type) - 1);
  const auto result = [&](uint64_t bits) {
    return graph.Constant(node->type, static_cast<int64_t>(bits));
  };
  switch (node->op) {
    case Op::kNeg:
      return result(IsFloating(x->type) ? Unsigned(x) ^ sign : -Unsigned(x));
    case Op::kAbs:
      return result(Unsigned(x) & ~sign);
    case Op::kConvert:
      return FoldConversion(graph, node->type, x);
    case Op::kBitcast:
    case Op::kZeroExtend:
      return result(Unsigned(x));
    case Op::kNarrow: {
      const Range range = RangeOf(node->cell);
      return graph.Constant(
          Type::kInt,
          ((x->imm - range.min) & (range.max - range.min)) + range.min);
    }
    case Op::kPopCount:
      return result(std::popcount(Unsigned(x)));
    case Op::kLeadingZeros:
      return result(std::countl_zero(Unsigned(x)) - spare_bits);
    case Op::kTrailingZeros:
      return result(std::min(std::countr_zero(Unsigned(x)), BitsOf(x->type)));
    default:
      return nullptr;
  }
}

Node* FoldFloating(Graph& graph, const Node* node, double a, double b) {
  switch (node->op) {
    case Op::kAdd:
      return FloatingConstant(graph, node->type, a + b);
    case Op::kSub:
      return FloatingConstant(graph, node->type, a - b);
    case Op::kMul:
      return FloatingConstant(graph, node->type, a * b);
    case Op::kDiv:
      return FloatingConstant(graph, node->type, a / b);
    case Op::kCompare:
      if (std::isunordered(a, b)) return graph.Constant(Type::kInt, node->imm);
      return graph.Int(static_cast<int>(a > b) - static_cast<int>(a < b));
    default:
      return nullptr;
  }
}

Node* FoldBinary(Graph& graph, const Node* node, const Node* x, const Node* y) {
  if (IsFloating(x->type)) {
    return FoldFloating(graph, node, FloatingValue(x), FloatingValue(y));
  }
  const uint64_t a = Unsigned(x);
  const uint64_t b = Unsigned(y);
  const uint64_t shift = b % BitsOf(x->type);
  const auto result = [&](auto bits) {
    return graph.Constant(node->type, static_cast<int64_t>(bits));
  };
  switch (node->op) {
    case Op::kAdd:
      return result(a + b);
    case Op::kSub:
      return result(a - b);
    case Op::kMul:
      return result(a * b);
    case Op::kDiv:
      if (y->imm == 0) return nullptr;
      return y->imm == -1 ? result(-a) : result(x->imm / y->imm);
    case Op::kRem:
      if (y->imm == 0) return nullptr;
      return result(y->imm == -1 ? 0 : x->imm % y->imm);
    case Op::kAnd:
      return result(a & b);
    case Op::kOr:
      return result(a | b);
    case Op::kXor:
      return result(a ^ b);
    case Op::kShl:
      return result(a << shift);
    case Op::kShr:
      return result(x->imm >> shift);
    case Op::kUnsignedShr:
      return result(a >> shift);
    case Op::kCompare:
      return result(static_cast<int>(x->imm > y->imm) -
                    static_cast<int>(x->imm < y->imm));
    default:
      return nullptr;
  }
}

bool IsWidenedInt(const Node* node) {
  return node->Is(Op::kZeroExtend) ||
         (node->Is(Op::kConvert) && node->type == Type::kLong &&
          node->inputs[0]->type == Type::kInt);
}

// Of the exact result of an addition, subtraction or multiplication. Nothing
// unless all of that fits in the type.
std::optional<Range> RangeOfResult(Op op, Type type, Range a, Range b) {
  const auto apply = [op](__int128_t x, __int128_t y) {
    return op == Op::kAdd ? x + y : op == Op::kSub ? x - y : x * y;
  };
  const auto [least, greatest] =
      std::minmax({apply(a.min, b.min), apply(a.min, b.max),
                   apply(a.max, b.min), apply(a.max, b.max)});
  const Range whole = IsWide(type) ? kAnyLong : kAnyInt;
  if (least < whole.min || greatest > whole.max) return std::nullopt;
  return Range{static_cast<int64_t>(least), static_cast<int64_t>(greatest)};
}

Range RangeOfLong(const Node* node, int terms) {
  if (node->IsConstant()) return {node->imm, node->imm};
  if (node->Is(Op::kZeroExtend)) return {0, UINT32_MAX};
  if (IsWidenedInt(node)) return RangeOf(node->inputs[0]);
  if (terms == 0 || node->type != Type::kLong || node->inputs.size() != 2) {
    return kAnyLong;
  }
  const Node* other = node->inputs[1];
  const bool is_product =
      node->Is(Op::kShl) && other->IsConstant() && other->As<uint64_t>() < 63;
  if (!is_product && (node->op < Op::kAdd || node->op > Op::kMul)) {
    return kAnyLong;
  }
  const Range right =
      is_product ? Range{int64_t{1} << other->imm, int64_t{1} << other->imm}
                 : RangeOfLong(other, terms - 1);
  return RangeOfResult(is_product ? Op::kMul : node->op, Type::kLong,
                       RangeOfLong(node->inputs[0], terms - 1), right)
      .value_or(kAnyLong);
}

std::optional<bool> DecideOverflow(Test& test) {
  const Condition condition =
      IsNegation(test.condition) ? Negate(test.condition) : test.condition;
  const Op op = condition == Condition::kSumOverflows       ? Op::kAdd
                : condition == Condition::kProductOverflows ? Op::kMul
                                                            : Op::kSub;
  if (op != Op::kSub && test.left->IsConstant()) {
    std::swap(test.left, test.right);
  }
  if (!RangeOfResult(op, test.left->type, RangeOf(test.left),
                     RangeOf(test.right))) {
    return std::nullopt;
  }
  return IsNegation(test.condition);
}

Node* Become(Node* node, Op op, Node* left, Node* right) {
  node->op = op;
  node->inputs[0] = left;
  node->inputs[1] = right;
  return node;
}

// `node` is an integer operation on `x` and the constant `c`.
Node* SimplifyWithConstant(Graph& graph, Node* node, Node* x, Node* c) {
  const auto constant = [&](uint64_t bits) {
    return graph.Constant(node->type, static_cast<int64_t>(bits));
  };
  switch (node->op) {
    case Op::kSub:
      return Simplify(graph, Become(node, Op::kAdd, x, constant(-Unsigned(c))));
    case Op::kAdd:
      if (x->Is(Op::kAdd) && x->inputs[1]->IsConstant()) {
        Node* sum = constant(Unsigned(c) + Unsigned(x->inputs[1]));
        return Simplify(graph, Become(node, Op::kAdd, x->inputs[0], sum));
      }
      [[fallthrough]];
    case Op::kXor:
      return c->imm == 0 ? x : node;
    case Op::kOr:
      if (c->imm == -1) return c;
      return c->imm == 0 ? x : node;
    case Op::kAnd: {
      if (c->imm == 0) return c;
      if (c->imm == UINT32_MAX && IsWidenedInt(x)) {
        node->op = Op::kZeroExtend;
        node->inputs = node->inputs.first(1);
        node->inputs[0] = x->inputs[0];
        return node;
      }
      const Range range = RangeOf(x);
      const bool covers = node->type == Type::kInt && range.min >= 0 &&
                          range.max <= c->imm &&
                          std::has_single_bit(Unsigned(c) + 1);
      return covers || c->imm == -1 ? x : node;
    }
    case Op::kMul:
      if (c->imm == 0) return c;
      if (!std::has_single_bit(Unsigned(c))) return node;
      return Simplify(graph, Become(node, Op::kShl, x,
                                    graph.Int(std::countr_zero(Unsigned(c)))));
    case Op::kDiv:
      return c->imm == 1 ? x : node;
    case Op::kRem:
      return c->imm == 1 || c->imm == -1 ? constant(0) : node;
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      node->inputs[1] =
          graph.Constant(Type::kInt, c->imm & (BitsOf(x->type) - 1));
      return node->inputs[1]->imm == 0 ? x : node;
    default:
      return node;
  }
}

Node* SimplifyBinary(Graph& graph, Node* node) {
  if (node->Has(kCommutes) && node->inputs[0]->IsConstant()) {
    std::swap(node->inputs[0], node->inputs[1]);
  }
  Node* x = node->inputs[0];
  Node* y = node->inputs[1];
  if (x->IsConstant() && y->IsConstant()) {
    Node* folded = FoldBinary(graph, node, x, y);
    return folded != nullptr ? folded : node;
  }
  if (IsFloating(x->type)) return node;
  if (y->IsConstant()) return SimplifyWithConstant(graph, node, x, y);
  if (x != y) return node;
  if (node->Is(Op::kAnd) || node->Is(Op::kOr)) return x;
  const bool cancels =
      node->Is(Op::kSub) || node->Is(Op::kXor) || node->Is(Op::kCompare);
  return cancels ? graph.Constant(node->type, 0) : node;
}

Node* SimplifyUnary(Graph& graph, Node* node) {
  Node* x = Unrefined(node->inputs[0]);
  if (x->IsConstant()) {
    Node* folded = FoldUnary(graph, node, x);
    return folded != nullptr ? folded : node;
  }
  switch (node->op) {
    case Op::kNarrow: {
      const Range have = RangeOf(x);
      const Range want = RangeOf(node->cell);
      return have.min >= want.min && have.max <= want.max ? x : node;
    }
    case Op::kConvert:
      return node->type == Type::kInt && IsWidenedInt(x) ? x->inputs[0] : node;
    case Op::kBitcast:
    case Op::kNeg:
    case Op::kByteSwap:
      return x->op == node->op ? x->inputs[0] : node;
    case Op::kArrayLength:
      return x->Is(Op::kNewArray) ? x->inputs[1] : node;
    case Op::kClassOf:
      return ExactClassOf(x) != ClassHandle::kNone
                 ? graph.Class(ExactClassOf(x))
                 : node;
    default:
      return node;
  }
}

// The outcome for every pair of values from the two ranges, if there is one.
std::optional<bool> Decide(Condition condition, Range a, Range b) {
  if (IsNegation(condition)) {
    const std::optional<bool> opposite = Decide(Negate(condition), a, b);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  switch (condition) {
    case Condition::kEqual:
      if (a.max < b.min || b.max < a.min) return false;
      if (a.min == a.max && b.min == b.max) return true;
      return std::nullopt;
    case Condition::kLess:
      if (a.max < b.min) return true;
      if (a.min >= b.max) return false;
      return std::nullopt;
    case Condition::kBelow:
      if (a.max < 0 && b.min >= 0) return false;
      if (a.min < 0 || b.min < 0) return std::nullopt;
      return Decide(Condition::kLess, a, b);
    default:
      return Decide(Swap(condition), b, a);
  }
}

// Turns a test of `compare`'s result against zero into one of its operands.
Test Uncompare(Condition condition, const Node* compare) {
  Node* a = compare->inputs[0];
  Node* b = compare->inputs[1];
  if (!IsFloating(a->type) || condition <= Condition::kNotEqual) {
    return {condition, a, b};
  }
  if (IsNegation(condition)) {
    return Uncompare(Negate(condition), compare).Negated();
  }
  const bool less = condition == Condition::kLess;
  if (!less) std::swap(a, b);
  const bool nan_passes = less == (compare->imm < 0);
  return nan_passes ? Test{Condition::kNotFloatLessOrEqual, b, a}
                    : Test{Condition::kFloatLess, a, b};
}

std::optional<bool> DecideReferences(const Test& test) {
  const Node* a = Unrefined(test.left);
  const Node* b = Unrefined(test.right);
  const bool wants_equal = test.condition == Condition::kEqual;
  if (a == b) return wants_equal;
  const bool differ =
      ((a->Has(kFloating) || a->Is(Op::kNew)) && b->Has(kFloating)) ||
      (b->IsNull() && test.left->Has(kNonNull));
  return differ ? std::optional(!wants_equal) : std::nullopt;
}

std::optional<bool> DecideClassTest(Graph& graph, const Test& test) {
  if (test.left->IsNull()) {
    return test.condition == Condition::kCastable ||
           test.condition == Condition::kNotInstanceOf;
  }
  const ClassHandle exact = ExactClassOf(test.left);
  Hierarchy* classes = graph.surroundings().classes;
  if (exact == ClassHandle::kNone || !test.left->Has(kNonNull) ||
      !test.right->Is(Op::kClass) || classes == nullptr) {
    return std::nullopt;
  }
  const auto wanted = test.right->As<ClassHandle>();
  const bool passes = test.condition >= Condition::kHasClass
                          ? exact == wanted
                          : classes->IsSubtype(exact, wanted);
  return passes != IsNegation(test.condition);
}

// Whether `known` being true makes `asked` true, of the same two operands.
bool Implies(Condition known, Condition asked) {
  using enum Condition;
  if (known == asked) return true;
  switch (known) {
    case kLess:
      return asked == kLessOrEqual || asked == kNotEqual;
    case kGreater:
      return asked == kGreaterOrEqual || asked == kNotEqual;
    case kBelow:
      return asked == kBelowOrEqual || asked == kNotEqual;
    case kHasClass:
      return asked == kInstanceOf || asked == kCastable;
    case kInstanceOf:
      return asked == kCastable;
    default:
      return false;
  }
}

std::optional<bool> DecideByOtherClass(Graph& graph, const Test& fact,
                                       const Test& test) {
  Hierarchy* classes = graph.surroundings().classes;
  if (classes == nullptr || !IsClassTest(fact.condition) ||
      IsNegation(fact.condition) || !IsClassTest(test.condition) ||
      !fact.right->Is(Op::kClass) || !test.right->Is(Op::kClass)) {
    return std::nullopt;
  }
  const bool is_negated = IsNegation(test.condition);
  const Condition asked = is_negated ? Negate(test.condition) : test.condition;
  const bool is_exact = fact.condition == Condition::kHasClass;
  if (asked != Condition::kHasClass &&
      classes->IsSubtype(fact.right->As<ClassHandle>(),
                         test.right->As<ClassHandle>())) {
    return Implies(fact.condition, asked) ? std::optional(!is_negated)
                                          : std::nullopt;
  }
  return is_exact ? std::optional(is_negated) : std::nullopt;
}

std::optional<bool> DecideByOtherConstant(const Test& fact, const Test& test) {
  if (fact.left->type != Type::kInt || !fact.right->IsConstant() ||
      !test.right->IsConstant() || !CanSwap(test.condition)) {
    return std::nullopt;
  }
  Range range = RangeOf(fact.left);
  const int64_t bound = fact.right->imm;
  switch (fact.condition) {
    case Condition::kEqual:
      range = {bound, bound};
      break;
    case Condition::kLess:
      range.max = bound - 1;
      break;
    case Condition::kLessOrEqual:
      range.max = bound;
      break;
    case Condition::kGreater:
      range.min = bound + 1;
      break;
    case Condition::kGreaterOrEqual:
      range.min = bound;
      break;
    default:
      return std::nullopt;
  }
  return Decide(test.condition, range, RangeOf(test.right));
}

std::optional<bool> SimplifyIntegerTest(Graph& graph, Test& test) {
  Node* a = test.left;
  Node* b = test.right;
  if (a == b) return Decide(test.condition, {0, 0}, {0, 0});
  if (a->Is(Op::kClass) && b->Is(Op::kClass)) {
    return test.condition == Condition::kNotEqual;
  }
  if (a->Is(Op::kClassOf) && b->Is(Op::kClass)) {
    test = {test.condition == Condition::kEqual ? Condition::kHasClass
                                                : Condition::kNotHasClass,
            a->inputs[0], b};
    return std::nullopt;
  }
  if (a->Is(Op::kCompare) && b->IsConstant(0) &&
      test.condition <= Condition::kLessOrEqual) {
    test = Uncompare(test.condition, a);
    return SimplifyTest(graph, test);
  }
  if (a->Is(Op::kSelect) && b->IsConstant()) {
    const auto if_true =
        Decide(test.condition, RangeOf(a->inputs[2]), RangeOf(b));
    const auto if_false =
        Decide(test.condition, RangeOf(a->inputs[3]), RangeOf(b));
    if (if_true && if_false && *if_true != *if_false) {
      test = *if_true ? Test::Of(a) : Test::Of(a).Negated();
      return std::nullopt;
    }
  }
  return Decide(test.condition, RangeOf(a), RangeOf(b));
}

}  // namespace

ClassHandle ExactClassOf(const Node* object) {
  if (object->Is(Op::kNew) || object->Is(Op::kNewArray)) {
    return object->inputs[0]->As<ClassHandle>();
  }
  return object->Has(kExactClass) ? object->known_class : ClassHandle::kNone;
}

Range RangeOf(const Node* node) {
  if (node->IsConstant()) return {node->imm, node->imm};
  if (node->type != Type::kInt) return RangeOfLong(node, kMostTerms);
  if (node->Has(kBit)) return {0, 1};
  const Node* last = node->inputs.empty() ? node : node->inputs.back();
  const bool by_positive = last->IsConstant() && last->imm > 0;
  switch (node->op) {
    case Op::kArrayLength:
      return {0, kAnyInt.max};
    case Op::kLoad:
    case Op::kNarrow:
      return RangeOf(node->cell);
    case Op::kAnd:
      return by_positive ? Range{0, last->imm} : kAnyInt;
    case Op::kUnsignedShr:
      return by_positive && last->imm < 32 ? Range{0, UINT32_MAX >> last->imm}
                                           : kAnyInt;
    case Op::kShr:
      return by_positive && last->imm < 32
                 ? Range{INT32_MIN >> last->imm, INT32_MAX >> last->imm}
                 : kAnyInt;
    case Op::kCompare:
      return {-1, 1};
    case Op::kCompareAndSet:
      return {0, 1};
    case Op::kPopCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
      return {0, 64};
    case Op::kSelect: {
      const Node* other = node->inputs[2];
      if (!other->IsConstant() || !last->IsConstant()) return kAnyInt;
      return {std::min(other->imm, last->imm), std::max(other->imm, last->imm)};
    }
    default:
      return kAnyInt;
  }
}

std::optional<bool> SimplifyTest(Graph& graph, Test& test) {
  if (IsClassTest(test.condition)) return DecideClassTest(graph, test);
  if (IsOverflowTest(test.condition)) return DecideOverflow(test);
  if (CanSwap(test.condition) && test.left->Has(kFloating) &&
      (!test.right->Has(kFloating) || test.left->IsNull())) {
    test = {Swap(test.condition), test.right, test.left};
  }
  if (IsFloating(test.left->type)) return std::nullopt;
  if (test.left->type == Type::kRef) return DecideReferences(test);
  return SimplifyIntegerTest(graph, test);
}

std::optional<bool> DecideGiven(Graph& graph, Test fact, const Test& test) {
  if (fact.left != test.left && CanSwap(fact.condition)) {
    fact = {Swap(fact.condition), fact.right, fact.left};
  }
  if (fact.left != test.left) return std::nullopt;
  if (fact.right != test.right) {
    return IsClassTest(fact.condition) ? DecideByOtherClass(graph, fact, test)
                                       : DecideByOtherConstant(fact, test);
  }
  if (Implies(fact.condition, test.condition)) return true;
  if (Implies(fact.condition, Negate(test.condition))) return false;
  return std::nullopt;
}

Node* Simplify(Graph& graph, Node* node) {
  if (node->IsVector()) return node;
  if (node->Is(Op::kSelect)) {
    Test test = Test::Of(node);
    const std::optional<bool> outcome = SimplifyTest(graph, test);
    test.StoreIn(node);
    if (outcome) return node->inputs[*outcome ? 2 : 3];
    return node->inputs[2] == node->inputs[3] ? node->inputs[2] : node;
  }
  return node->inputs.size() == 2 ? SimplifyBinary(graph, node)
                                  : SimplifyUnary(graph, node);
}

}  // namespace tenon::jit
