// Branches, switches and returns.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {
namespace {

using classfile::Distance;
using classfile::Opcode;

constexpr float kUsualCaseShare = 0.7F;
constexpr size_t kMinTableRanges = 4;
constexpr int64_t kMaxTableEntriesPerRange = 6;

template <typename Range>
float WeightOf(std::span<const Range> ranges) {
  float total = 0;
  for (const Range& range : ranges) total += range.weight;
  return total;
}

}  // namespace

Test Activation::PopTest() {
  using enum Opcode;
  // The instructions list their conditions in the order of `Condition`.
  const Opcode opcode = at_.opcode();
  const auto from = [&](Opcode first) {
    return static_cast<Condition>(Distance(first, opcode));
  };
  Node* top = Pop(Type::kInt);
  if (opcode >= kIfnull) return {from(kIfnull), top, graph_.Null()};
  if (opcode < kIfIcmpeq) return {from(kIfeq), top, graph_.Int(0)};
  return {from(opcode < kIfAcmpeq ? kIfIcmpeq : kIfAcmpeq), Pop(Type::kInt),
          top};
}

void Activation::TranslateBranch() {
  Test test = PopTest();
  const uint32_t target = at_.branch_target();
  const uint32_t next = at_.next_bci();
  if (const std::optional<bool> outcome = builder_.Decide(test)) {
    return Jump(*outcome ? target : next);
  }
  const EdgeCounts taken = profile_.OfBranch(at_, target);
  if (taken.is_unreached && MayLeaveOut(target)) {
    LeaveOutUnless(test.Negated(), target);
    return TakeBranch(builder_.Leave(), test.Negated(), next);
  }
  if (profile_.OfBranch(at_, next).is_unreached && MayLeaveOut(next)) {
    LeaveOutUnless(test, next);
    return TakeBranch(builder_.Leave(), test, target);
  }
  const Fork fork = builder_.Branch(test, taken.Probability());
  const Frame before = CopyOf(frame_);
  TakeBranch(fork.if_true, test, target);
  frame_ = before;
  TakeBranch(fork.if_false, test.Negated(), next);
}

// The passes know a counted loop by the branch in its header, even if it has
// never come to its end.
void Activation::LeaveOutUnless(const Test& test, uint32_t bci) {
  constexpr float kAlmostSure = 0.9999F;
  if (!block_->is_loop_header || test.condition < Condition::kLess ||
      test.condition > Condition::kLessOrEqual) {
    return Guard(test, Trap::kUnreached, StateAt(bci));
  }
  const Fork fork = builder_.Branch(test, kAlmostSure);
  builder_.Enter(fork.if_false);
  Deoptimize(Trap::kUnreached, StateAt(bci));
  builder_.Enter(fork.if_true);
}

void Activation::TakeBranch(Block* side, const Test& test, uint32_t bci) {
  builder_.Enter(side);
  Learn(test);
  profile_.CountEdge(builder_, at_.bci(), bci);
  Jump(bci);
}

bool Activation::MayLeaveOut(uint32_t bci) {
  return translation_.request.speculate &&
         !runtime_.ProfileAt(method_, bci).HasTrapped(Trap::kUnreached);
}

void Activation::TranslateSwitch() {
  const classfile::Switch cases = at_.AsSwitch();
  ZoneVector<CaseRange> ranges(&graph_.zone());
  const std::span<const EdgeCounts> counts =
      profile_.OfSwitch(graph_.zone(), at_);
  const auto add = [&](int64_t last, uint32_t target, const EdgeCounts& edge,
                       float share) {
    const int64_t first = ranges.empty() ? INT32_MIN : ranges.back().last + 1;
    if (first > last) return;
    if (ranges.empty() || ranges.back().target != target) {
      ranges.push_back({first, last, target, 0, edge.is_unreached});
    }
    ranges.back().last = last;
    ranges.back().weight += edge.Probability() * share;
  };
  for (uint32_t i = 0; i < cases.size(); ++i) {
    add(int64_t{cases.key(i)} - 1, cases.default_target(), counts[0],
        0.5F / static_cast<float>(i == 0 ? 1 : cases.size()));
    add(cases.key(i), cases.target(i), counts[i + 1], 1);
  }
  add(INT32_MAX, cases.default_target(), counts[0], 0.5F);

  // One comparison costs less than a table, if it usually settles the matter.
  Node* key = Pop(Type::kInt);
  CaseRange& usual = *std::ranges::max_element(ranges, {}, &CaseRange::weight);
  const float share = usual.weight / WeightOf<CaseRange>(ranges);
  if (cases.size() > 1 && usual.first == usual.last &&
      share >= kUsualCaseShare) {
    const Fork fork = builder_.Branch(
        {Condition::kEqual, key, graph_.Constant(Type::kInt, usual.first)},
        share);
    builder_.Enter(fork.if_true);
    if (builder_.is_reachable()) TakeCase(usual);
    builder_.Enter(fork.if_false);
    usual.weight = 0;
  }
  DecideCase(key, ranges);
}

void Activation::TakeCase(const CaseRange& range) {
  if (range.is_unreached && MayLeaveOut(range.target)) {
    return Deoptimize(Trap::kUnreached, StateAt(range.target));
  }
  profile_.CountEdge(builder_, at_.bci(), range.target);
  Jump(range.target);
}

// The key is known to be in one of the ranges.
void Activation::DecideCase(Node* key, std::span<const CaseRange> ranges) {
  if (!builder_.is_reachable()) return;
  if (ranges.size() == 1) return TakeCase(ranges[0]);
  const float total = WeightOf(ranges);
  const std::span<const CaseRange> inner = ranges.subspan(1, ranges.size() - 2);
  if (!inner.empty() && ranges.front().target == ranges.back().target &&
      !key->IsConstant()) {
    const int64_t size = inner.back().last - inner.front().first + 1;
    const bool is_dense = inner.size() >= kMinTableRanges &&
                          size <= kMaxTableEntriesPerRange * std::ssize(inner);
    if (is_dense || inner.size() == 1) {
      Node* first = graph_.Constant(Type::kInt, inner.front().first);
      Node* index = builder_.Compute(Op::kSub, Type::kInt, {key, first});
      const Fork fork =
          builder_.Branch(size == 1 ? Test{Condition::kEqual, key, first}
                                    : Test{Condition::kBelow, index,
                                           graph_.Constant(Type::kInt, size)},
                          WeightOf(inner) / total);
      builder_.Enter(fork.if_false);
      TakeCase(ranges.front());
      builder_.Enter(fork.if_true);
      return is_dense ? JumpThroughTable(index, inner) : TakeCase(inner[0]);
    }
  }
  // Half by weight, but not so lopsided that the tree becomes a list.
  size_t half = 1 + ranges.size() / 4;
  while (half + 1 + ranges.size() / 4 < ranges.size() &&
         WeightOf(ranges.first(half)) < total / 2) {
    half += 1 + ranges.size() / 16;
  }
  const Fork fork = builder_.Branch(
      {Condition::kLess, key, graph_.Constant(Type::kInt, ranges[half].first)},
      WeightOf(ranges.first(half)) / total);
  builder_.Enter(fork.if_true);
  DecideCase(key, ranges.first(half));
  builder_.Enter(fork.if_false);
  DecideCase(key, ranges.subspan(half));
}

void Activation::JumpThroughTable(Node* index,
                                  std::span<const CaseRange> ranges) {
  builder_.Append(Op::kSwitch, Type::kVoid, {index});
  Block* table = builder_.Leave();
  if (table == nullptr) return;
  const int64_t first = ranges.front().first;
  table->cases =
      graph_.zone().NewArray<uint32_t>(ranges.back().last - first + 1);
  const float scale = table->frequency / WeightOf(ranges);
  ZoneVector<uint32_t> targets(&graph_.zone());
  for (const CaseRange& range : ranges) {
    const auto successor = static_cast<uint32_t>(
        std::ranges::find(targets, range.target) - targets.begin());
    if (successor == targets.size()) {
      targets.push_back(range.target);
      table->LinkTo(graph_.NewBlock(0));
    }
    table->successors[successor]->frequency += range.weight * scale;
    std::ranges::fill(
        table->cases.subspan(range.first - first, range.last - range.first + 1),
        successor);
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    builder_.Enter(table->successors[i]);
    TakeCase(*std::ranges::find(ranges, targets[i], &CaseRange::target));
  }
}

void Activation::TranslateReturn() {
  const classfile::BasicType type = classfile::ResultType(facts_.descriptor);
  Node* value = nullptr;
  if (type != classfile::BasicType::kVoid) {
    value = builder_.Narrow(CellOf(type), Pop(TypeOf(type)));
  }

  if (frame_.lock_count != MethodLocks()) return Refuse("locks are not nested");
  if (facts_.sets_final_fields) {
    builder_.Fence(FenceKind::kStoreStore, receiver_);
  }
  if (caller_ == nullptr && type == classfile::BasicType::kReference) {
    OfferRestart();
  }
  if (MethodLocks() != 0) Unlock();
  if (caller_ != nullptr) {
    returns_.push_back({builder_.Leave(), value});
  } else {
    builder_.End(graph_.NewNode(Op::kReturn, Type::kVoid,
                                std::span(&value, value != nullptr ? 1 : 0)));
  }
}

// The flow graph expects a return to the latest jsr.
void Activation::ReturnFromSubroutine(uint32_t local) {
  Node* address = frame_.slots[local];
  if (address->type != Type::kInt) return Refuse("subroutines are not nested");
  const uint32_t expected = block_->subroutine->return_bci;
  Guard({Condition::kEqual, address, graph_.Constant(Type::kInt, expected)},
        Trap::kIrregular);
  Jump(expected);
}

}  // namespace tenon::jit
