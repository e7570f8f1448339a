// Virtual and interface calls whose target depends on the receiver.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/ir/graph.h"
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

// Tests for the likely classes one after another. The last test is a guard if
// the profile has no other class.
Node* Activation::InvokeByProfile(const CallFacts& call, Arguments arguments) {
  Node* receiver = arguments[0];
  profile_.CountClass(builder_, at_.bci(), receiver);
  const ReceiverProfile profile = profile_.Classes(at_.bci(), call.receivers);
  uint64_t left = profile.Total();
  const bool may_bet =
      left >= kConvincingReceivers && MayBetAgainst(Trap::kReceiver);
  ZoneVector<Path> paths(&graph_.zone());
  size_t tests = 0;
  for (const auto& [callee, classes, count] :
       SelectionsOf(call, profile, receiver)) {
    const MethodFacts facts = runtime_.Describe(callee);
    tests += classes.size();
    if (Share(count, left) < kWorthwhileShare || tests > kMostTests ||
        !builder_.is_reachable()) {
      break;
    }
    // One test that nearly always holds costs less than any dispatch.
    const bool is_cheap =
        classes.size() == 1 &&
        (call.kind == CallFacts::Kind::kInterface || count == left);
    if (!is_cheap &&
        !ShouldInline(callee, facts, arguments, Share(count, left)) &&
        !intrinsics::Exists(facts)) {
      break;
    }

    ZoneVector<Path> matches(&graph_.zone());
    for (const auto& [klass, class_count] : classes) {
      const Test test = {Condition::kHasClass, receiver, graph_.Class(klass)};
      if (class_count == left && may_bet) {
        Guard(test, Trap::kReceiver);
        matches.push_back({builder_.Leave()});
      } else {
        const Fork fork = builder_.Branch(
            test, std::min(Share(class_count, left), kMostProbability));
        matches.push_back({fork.if_true});
        builder_.Enter(fork.if_false);
      }
      left -= class_count;
    }
    Block* rest = builder_.Leave();
    builder_.Join(matches);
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
    Node* result = InvokeDispatched(call, arguments);
    paths.push_back({builder_.Leave(), result});
  }
  return builder_.Join(paths);
}

Node* Activation::InvokeDispatched(const CallFacts& call, Arguments arguments) {
  const MethodFacts facts = runtime_.Describe(call.method);
  if (call.kind == CallFacts::Kind::kInterface) {
    Node* node = NewCall(Op::kCallInterface, nullptr, facts, arguments);
    node->imm = static_cast<int64_t>(call.selector);
    return FinishCall(node);
  }
  Node* target = builder_.Load({Cell::kLong, builder_.ClassOf(arguments[0]),
                                call.vtable_offset, kImmutable});
  return FinishCall(NewCall(Op::kCall, target, facts, arguments));
}

}  // namespace tenon::jit
