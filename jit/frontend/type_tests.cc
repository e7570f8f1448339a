// Casts, `instanceof` and stores into arrays, and the bets that make them
// cheap.

#include <array>
#include <optional>

#include "classfile/bytecodes.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {

using classfile::Opcode;

bool Activation::HasOneClass(const ReceiverProfile& seen) {
  return seen.seen[0].count >= kConvincingReceivers &&
         seen.seen[0].count == seen.Total();
}

// A profile may come from another caller.
bool Activation::CanBeOf(const Node* object, ClassHandle klass) {
  return object->known_class == ClassHandle::kNone ||
         runtime_.IsSubtype(klass, object->known_class);
}

void Activation::CheckArrayStore(Node* array, Node* value) {
  if (value->IsNull()) return;
  if (array->Has(kExactClass)) return CheckElementClass(array, value);
  profile_.CountClass(builder_, at_.bci(), array);
  const std::optional<ReceiverProfile> seen =
      profile_.ClassesInContext(at_.bci());
  // An array is seldom of a narrower class than it is declared to be.
  const ClassHandle likely = !seen                ? array->known_class
                             : HasOneClass(*seen) ? seen->seen[0].klass
                                                  : ClassHandle::kNone;
  if (likely == ClassHandle::kNone ||
      runtime_.Describe(likely).component == ClassHandle::kNone ||
      !CanBeOf(array, likely)) {
    return CheckElementClass(array, value);
  }
  const Test exact = {Condition::kHasClass, array, graph_.Class(likely)};
  if (MayBetAgainst(Trap::kReceiver)) {
    Guard(exact, Trap::kReceiver);
    return CheckElementClass(Learn(exact), value);
  }
  if (!seen) return CheckElementClass(array, value);
  const Fork fork = builder_.Branch(exact, 0.99F);
  builder_.Enter(fork.if_true);
  CheckElementClass(builder_.Refine(exact), value);
  const Path usual = {builder_.Leave()};
  builder_.Enter(fork.if_false);
  CheckElementClass(array, value);
  builder_.Join(std::array{usual, Path{builder_.Leave()}});
}

void Activation::CheckElementClass(Node* array, Node* value) {
  Node* component =
      array->Has(kExactClass)
          ? graph_.Class(runtime_.Describe(array->known_class).component)
          : builder_.Load({Cell::kLong, builder_.ClassOf(array),
                           runtime_.layout().klass.component, kImmutable});
  Check({Condition::kCastable, value, component}, Entry::kThrowArrayStore,
        {value});
}

// One comparison can replace the test if the instruction has only ever seen one
// class, and what follows then knows that class too. The interpreter sees too
// little to risk that for a test that is cheap anyway.
Node* Activation::BetOnOperand(Node* object, ClassHandle tested) {
  Test test = {Condition::kCastable, object, graph_.Class(tested)};
  if (builder_.Decide(test) || object->Has(kExactClass)) return object;
  profile_.CountClass(builder_, at_.bci(), object);
  if (!MayBetAgainst(Trap::kReceiver)) return object;
  const bool is_in_context = profile_.ClassesInContext(at_.bci()).has_value();
  if (!is_in_context && !runtime_.Describe(tested).is_interface) return object;
  const ReceiverProfile seen =
      profile_.Classes(at_.bci(), runtime_.OperandsAt(method_, at_.bci()));
  const bool is_exact =
      HasOneClass(seen) && CanBeOf(object, seen.seen[0].klass);
  if (seen.saw_null || !(is_exact || is_in_context)) return object;
  Guard(builder_.NotNull(object), Trap::kReceiver);
  object = Learn(builder_.NotNull(object));
  if (!is_exact) return object;
  test = {Condition::kHasClass, object, graph_.Class(seen.seen[0].klass)};
  Guard(test, Trap::kReceiver);
  return Learn(test);
}

// A test against an interface takes six loads, and two comparisons take one.
// Returns the answer, or null if the profile has other classes too.
Node* Activation::TestLikelyClasses(Node* object, ClassHandle tested) {
  Test test = {Condition::kCastable, object, graph_.Class(tested)};
  if (!runtime_.Describe(tested).is_interface || builder_.Decide(test) ||
      !MayBetAgainst(Trap::kReceiver)) {
    return nullptr;
  }
  const ReceiverProfile profile =
      profile_.Classes(at_.bci(), runtime_.OperandsAt(method_, at_.bci()));
  const ReceiverProfile::Seen first = profile.seen[0];
  const ReceiverProfile::Seen second = profile.seen[1];
  if (profile.saw_null || profile.Total() < kConvincingReceivers ||
      second.count == 0 || first.count + second.count != profile.Total()) {
    return nullptr;
  }
  const auto answer_for = [&](ClassHandle klass) {
    return graph_.Int(runtime_.IsSubtype(klass, tested) ? 1 : 0);
  };
  if (at_.opcode() == Opcode::kCheckcast &&
      (answer_for(first.klass)->imm & answer_for(second.klass)->imm) == 0) {
    return nullptr;
  }
  Guard(builder_.NotNull(object), Trap::kReceiver);
  object = Learn(builder_.NotNull(object));
  const Fork fork = builder_.Branch(
      {Condition::kHasClass, object, graph_.Class(first.klass)},
      static_cast<float>(first.count) / static_cast<float>(profile.Total()));
  builder_.Enter(fork.if_false);
  Guard({Condition::kHasClass, object, graph_.Class(second.klass)},
        Trap::kReceiver);
  Node* answer = builder_.Join(
      std::array{Path{fork.if_true, answer_for(first.klass)},
                 Path{builder_.Leave(), answer_for(second.klass)}});
  return answer != nullptr ? answer : graph_.Int(0);
}

// The class that an object which is not null has always had, or else the one
// that it is known by. The frame does not learn it, since the call that asks
// may be one branch of a dispatch.
Node* Activation::BetOnExactClass(Node* object) {
  if (object->Has(kExactClass)) return object;
  profile_.CountClass(builder_, at_.bci(), object);
  const std::optional<ReceiverProfile> seen =
      profile_.ClassesInContext(at_.bci());
  const ClassHandle likely = !seen                ? object->known_class
                             : HasOneClass(*seen) ? seen->seen[0].klass
                                                  : ClassHandle::kNone;
  if (likely == ClassHandle::kNone || !CanBeOf(object, likely) ||
      !MayBetAgainst(Trap::kReceiver)) {
    return object;
  }
  const ClassFacts facts = runtime_.Describe(likely);
  if (!facts.is_array && (!facts.is_concrete || facts.depth == 0)) {
    return object;
  }
  const Test exact = {Condition::kHasClass, object, graph_.Class(likely)};
  Guard(exact, Trap::kReceiver);
  return builder_.Refine(exact);
}

void Activation::TranslateTypeTest() {
  const bool is_cast = at_.opcode() == Opcode::kCheckcast;
  Node* object = Pop(Type::kRef);
  const ClassHandle klass = ClassOperand();
  if (klass == ClassHandle::kNone) {
    // Null needs no class, so the instruction may well have run.
    Guard(builder_.NotNull(object).Negated(), Trap::kUnresolved);
    return Push(is_cast ? graph_.Null() : graph_.Int(0));
  }
  object = BetOnOperand(object, klass);
  Node* wanted = graph_.Class(klass);
  if (Node* answer = TestLikelyClasses(object, klass)) {
    return Push(is_cast ? Learn({Condition::kInstanceOf, object, wanted})
                        : answer);
  }
  if (!is_cast) {
    return Push(builder_.BitOf({Condition::kInstanceOf, object, wanted}));
  }
  const Test test = {Condition::kCastable, object, wanted};
  Check(test, Entry::kThrowClassCast, {object, wanted});
  Push(Learn(test));
}

}  // namespace tenon::jit
