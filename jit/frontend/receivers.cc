// Virtual and interface calls whose target depends on the receiver.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

// A method gets a path of its own if it has this share of the calls that the
// tests before it have left.
constexpr float kWorthwhileShare = 0.3F;
constexpr size_t kMostTests = 4;
// No profile is believed further than this.
constexpr float kMostProbability = 0.999F;

float Share(uint64_t part, uint64_t whole) {
  return static_cast<float>(part) / static_cast<float>(whole);
}

}  // namespace

// The most frequent first.
ZoneVector<Activation::Selection> Activation::SelectionsOf(
    const CallFacts& call, const ReceiverProfile& profile,
    const Node* receiver) {
  ZoneVector<Selection> selections(&graph_.zone());
  for (const ReceiverProfile::Seen& seen : profile.seen) {
    if (seen.count == 0 || !CanBeOf(receiver, seen.klass)) continue;
    const MethodHandle callee = runtime_.Select(call, seen.klass);
    if (callee == MethodHandle::kNone) continue;
    auto same = std::ranges::find(selections, callee, &Selection::callee);
    if (same == selections.end()) {
      same = selections.insert(
          same, {callee, ZoneVector<ReceiverProfile::Seen>(&graph_.zone())});
    }
    same->classes.push_back(seen);
    same->count += seen.count;
  }
  std::ranges::stable_sort(selections, std::greater(), &Selection::count);
  return selections;
}

// The last test is a guard if the profile has nothing else.
void Activation::TestFor(const Test& test, uint64_t count, Dispatch& dispatch) {
  if (count == dispatch.left && dispatch.may_bet) {
    Guard(test, Trap::kReceiver);
    dispatch.matches.push_back({builder_.Leave()});
  } else {
    const Fork fork = builder_.Branch(
        test, std::min(Share(count, dispatch.left), kMostProbability));
    dispatch.matches.push_back({fork.if_true});
    builder_.Enter(fork.if_false);
  }
  dispatch.left -= count;
}

// Holds for every class that runs `callee`, in the profile or not. If the
// hierarchy shows that all below its class do, the display is enough, which is
// half the loads of an interface's table.
Test Activation::TestOfMethod(const CallFacts& call, MethodHandle callee,
                              Node* receiver) {
  const ClassHandle holder = runtime_.Describe(callee).holder;
  if (call.kind == CallFacts::Kind::kInterface &&
      runtime_.SelectUnique(call, holder) == callee) {
    builder_.Assume(Assumption::Kind::kNotOverridden, callee);
    return {Condition::kInstanceOf, receiver, graph_.Class(holder)};
  }
  return {Condition::kEqual, SelectedMethod(call, receiver),
          graph_.Method(callee)};
}

// Tests for the likely methods one after another: by its class if a method has
// but one, and otherwise by what the call selects.
Node* Activation::InvokeByProfile(const CallFacts& call, Arguments arguments) {
  Node* receiver = arguments[0];
  profile_.CountClass(builder_, at_.bci(), receiver);
  const ReceiverProfile profile = profile_.Classes(at_.bci(), call.receivers);
  const uint64_t total = profile.Total();
  const bool is_interface = call.kind == CallFacts::Kind::kInterface;
  Dispatch dispatch = {
      total, total >= kConvincingReceivers && MayBetAgainst(Trap::kReceiver),
      ZoneVector<Path>(&graph_.zone())};
  ZoneVector<Path> paths(&graph_.zone());
  size_t tests = 0;
  for (const auto& [callee, classes, named] :
       SelectionsOf(call, profile, receiver)) {
    const MethodFacts facts = runtime_.Describe(callee);
    const bool is_by_method =
        classes.size() > (is_interface && profile.others == 0 ? 2 : 1);
    // The classes that the profile had no room for may well be like these.
    const uint64_t count =
        named +
        (is_by_method
             ? static_cast<uint64_t>(static_cast<float>(profile.others) *
                                     Share(named, total - profile.others) / 2)
             : 0);
    const float share = Share(count, dispatch.left);
    tests += is_by_method ? 1 : classes.size();
    if (share < kWorthwhileShare || tests > kMostTests ||
        !builder_.is_reachable()) {
      break;
    }
    // One test that nearly always holds costs less than any dispatch.
    const bool is_cheap =
        classes.size() == 1 && (is_interface || count == dispatch.left);
    if (!is_cheap && !ShouldInline(callee, facts, arguments, share) &&
        !intrinsics::Exists(facts)) {
      break;
    }

    dispatch.matches.clear();
    if (is_by_method) {
      TestFor(TestOfMethod(call, callee, receiver), count, dispatch);
    } else {
      for (const ReceiverProfile::Seen& seen : classes) {
        TestFor({Condition::kHasClass, receiver, graph_.Class(seen.klass)},
                seen.count, dispatch);
      }
    }
    Block* rest = builder_.Leave();
    builder_.Join(dispatch.matches);
    const Arguments refined = graph_.zone().Copy<Node*>(arguments);
    refined[0] = builder_.Refine(classes.size() == 1
                                     ? Test{Condition::kHasClass, receiver,
                                            graph_.Class(classes[0].klass)}
                                     : Test{Condition::kInstanceOf, receiver,
                                            graph_.Class(facts.holder)});
    Node* result = InvokeExactly(callee, refined);
    paths.push_back({builder_.Leave(), result});
    builder_.Enter(rest);
  }
  if (builder_.is_reachable()) {
    Node* result =
        FinishCall(NewCall(SelectedMethod(call, receiver),
                           runtime_.Describe(call.method), arguments));
    paths.push_back({builder_.Leave(), result});
  }
  return builder_.Join(paths);
}

Node* Activation::SelectedMethod(const CallFacts& call, Node* receiver) {
  Node* klass = builder_.ClassOf(receiver);
  if (call.kind != CallFacts::Kind::kInterface) {
    return builder_.Load({Cell::kLong, klass, call.vtable_offset, kImmutable});
  }
  Node* selected = builder_.Append(Op::kSelectMethod, Type::kLong, {klass});
  selected->imm = static_cast<int64_t>(call.selector);
  return selected;
}

}  // namespace tenon::jit
