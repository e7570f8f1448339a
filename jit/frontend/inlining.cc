// Which calls are inlined.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "classfile/class_file.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/flow.h"
#include "jit/frontend/profile.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

using classfile::VmAnnotation;

// How often a call runs for each invocation of the compiled method.
constexpr float kRareFrequency = 0.01F;
constexpr float kCommonFrequency = 0.25F;
constexpr float kLoopFrequency = 3;

// Limits that even a method that asks to be inlined must respect.
constexpr uint32_t kMaxDepth = 64;
constexpr uint32_t kMaxNodes = 16000;

// A profile by context leaves out most of what a callee does for its other
// callers, so more of them fit.
struct Generosity {
  float frequency_factor;
  uint32_t compiled_size;
};
constexpr Generosity kGenerosity = {2, 5000};
constexpr Generosity kIfPromising = {8, 20000};
constexpr uint32_t kGenerousDepth = 20;
constexpr uint32_t kGenerousNodes = 8000;

// An object that is new may need no allocation once its uses are in sight, and
// a constant one folds.
bool PromisesMore(Node* argument) {
  const Node* value = Unrefined(argument);
  return value->Is(Op::kNew) || value->Is(Op::kNewArray) ||
         value->Is(Op::kObject);
}

}  // namespace

// The call runs in `share` of the executions of the current block.
bool Activation::ShouldInline(MethodHandle callee, const MethodFacts& facts,
                              Arguments arguments, float share) {
  if (facts.code == nullptr || !facts.has_run || facts.is_excluded ||
      facts.annotations.Has(VmAnnotation::kDontInline) ||
      facts.annotations.Has(VmAnnotation::kReservedStackAccess)) {
    return false;
  }
  uint32_t depth = 0;
  uint32_t unforced_depth = 0;
  uint32_t recursions = 0;
  uint32_t slots = facts.code->max_locals + facts.code->max_stack;
  for (const Activation* outer = this; outer != nullptr;
       outer = outer->caller_) {
    ++depth;
    if (!outer->facts_.annotations.Has(VmAnnotation::kForceInline)) {
      ++unforced_depth;
    }
    if (outer->method_ == callee) ++recursions;
    slots += outer->frame_.slots.size();
  }
  if (depth > kMaxDepth || slots > kMaxInterpreterSlots) return false;
  const float runs = builder_.frequency() * share;
  const auto leave_for_want_of_room = [&](float frequency) {
    if (translation_.is_generous && frequency >= kCommonFrequency) {
      translation_.hottest_left = std::max(translation_.hottest_left, runs);
    }
    return false;
  };
  if (graph_.node_count() > kMaxNodes) return leave_for_want_of_room(runs);
  // A method handle's forms all ask to be inlined, and a dynamic language has
  // them at every call. So the cold sites must not begin to take the room.
  if (facts.annotations.Has(VmAnnotation::kHidden) &&
      facts.annotations.Has(VmAnnotation::kForceInline) &&
      !facts_.annotations.Has(VmAnnotation::kForceInline) &&
      runs < translation_.hottest_left_before * kRareFrequency) {
    return false;
  }
  const size_t size = facts.code->bytecode.size();
  // The Vector API looks up constants in methods that do not ask to be inlined.
  const bool is_lookup = !arguments.empty() && recursions == 0 &&
                         size <= translation_.request.budget.small_size &&
                         graph_.has_lasting_vectors() &&
                         std::ranges::all_of(arguments, [](const Node* value) {
                           return value->Has(kFloating);
                         });
  if (!facts.annotations.Has(VmAnnotation::kForceInline) && !is_lookup) {
    Budget budget = translation_.request.budget;
    float frequency = runs / translation_.thrift;
    const bool is_generous = translation_.is_generous;
    const bool promises =
        is_generous && std::ranges::any_of(arguments, PromisesMore);
    if (is_generous) {
      const Generosity& more = promises ? kIfPromising : kGenerosity;
      frequency *= more.frequency_factor;
      budget.compiled_size = more.compiled_size;
      budget.depth = kGenerousDepth;
      budget.nodes = kGenerousNodes;
    }
    uint32_t limit = frequency >= kLoopFrequency     ? budget.loop_size
                     : frequency >= kCommonFrequency ? budget.common_size
                     : frequency >= kRareFrequency   ? budget.small_size
                                                     : budget.trivial_size;
    if (unforced_depth > budget.depth ||
        facts.compiled_size > budget.compiled_size) {
      limit = budget.trivial_size;
    }
    if (size > limit || (recursions > 1 && !promises) || recursions > 3) {
      return false;
    }
    if (size > budget.trivial_size && graph_.node_count() > budget.nodes) {
      return leave_for_want_of_room(frequency);
    }
  }
  return translation_.FlowOf(callee, Profile(runtime_, callee), *facts.code, 0)
      .is_regular();
}

Node* Activation::Inline(MethodHandle callee, const MethodFacts& facts,
                         Arguments arguments) {
  builder_.Assume(Assumption::Kind::kInlined, callee);
  Activation inlined(translation_, callee, facts, this, 0);
  inlined.Translate(arguments);
  if (translation_.refusal != nullptr) inlined.returns_.clear();
  return builder_.Join(inlined.returns_);
}

}  // namespace tenon::jit
