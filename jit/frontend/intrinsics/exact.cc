// Arithmetic that throws if it overflows. The interpreter does the throwing.

#include <cstdint>
#include <optional>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"

namespace tenon::jit::intrinsics {
namespace {

// With a small constant it is a comparison, which a loop can make in advance.
Test Fits(Graph& graph, Op op, Node* a, Node* b) {
  if (op == Op::kMul) return {Condition::kProductFits, a, b};
  if (!b->IsConstant() || b->imm < INT16_MIN || b->imm > INT16_MAX) {
    return {op == Op::kAdd ? Condition::kSumFits : Condition::kDifferenceFits,
            a, b};
  }
  const int64_t added = op == Op::kAdd ? b->imm : -b->imm;
  const int64_t most = IsWide(a->type) ? INT64_MAX : INT32_MAX;
  return added >= 0 ? Test{Condition::kLessOrEqual, a,
                           graph.Constant(a->type, most - added)}
                    : Test{Condition::kGreaterOrEqual, a,
                           graph.Constant(a->type, -most - 1 - added)};
}

// With one argument, it steps by one.
template <Op kOp>
Result Exactly(Call& call) {
  if (!call.MayGuard()) return std::nullopt;
  Node* a = call.arguments[0];
  Node* b = call.arguments.size() > 1 ? call.arguments[1]
                                      : call.graph.Constant(a->type, 1);
  call.Guard(Fits(call.graph, kOp, a, b));
  return call.builder.Compute(kOp, a->type, {a, b});
}

constexpr Row kMath[] = {
    {"addExact", "(II)I", Exactly<Op::kAdd>},
    {"addExact", "(JJ)J", Exactly<Op::kAdd>},
    {"subtractExact", "(II)I", Exactly<Op::kSub>},
    {"subtractExact", "(JJ)J", Exactly<Op::kSub>},
    {"multiplyExact", "(II)I", Exactly<Op::kMul>},
    {"multiplyExact", "(JJ)J", Exactly<Op::kMul>},
    {"incrementExact", "(I)I", Exactly<Op::kAdd>},
    {"incrementExact", "(J)J", Exactly<Op::kAdd>},
    {"decrementExact", "(I)I", Exactly<Op::kSub>},
    {"decrementExact", "(J)J", Exactly<Op::kSub>},
};

constexpr Holder kTable[] = {{"java/lang/Math", kMath}};

}  // namespace

Table ExactTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
