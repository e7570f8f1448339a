#include "vm/compilation/reuse/replay.h"

#include <algorithm>

#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/reuse/quiet_linking.h"
#include "vm/compilation/reuse/store.h"
#include "vm/core/class_table.h"
#include "vm/interpreter/prepare.h"

namespace tenon::vm::compiler {
namespace {

using jit::ClassHandle;
using jit::MethodHandle;
using jit::ObjectHandle;

template <typename Handle>
std::optional<Answer> IfKnown(Handle handle) {
  if (handle == Handle{}) return std::nullopt;
  return Summarize(handle);
}

template <typename Facts>
std::optional<Answer> IfKnown(const std::optional<Facts>& facts) {
  if (!facts) return std::nullopt;
  return Summarize(*facts);
}

Verdict WhyUnknown(Question question) {
  switch (question) {
    case Question::kIsInitialized:
      return Verdict::kNotInitialized;
    case Question::kFieldAt:
    case Question::kCallAt:
    case Question::kConstantAt:
    case Question::kLink:
      return Verdict::kNotLinked;
    case Question::kRead:
      return Verdict::kOtherConstant;
    case Question::kSelectUnique:
      return Verdict::kOverridden;
    default:
      return Verdict::kNotLoaded;
  }
}

Verdict WhyDifferent(Question question) {
  switch (question) {
    case Question::kConstantAt:
    case Question::kClassOf:
    case Question::kClassMirroredBy:
    case Question::kRead:
    case Question::kLink:
      return Verdict::kOtherConstant;
    default:
      return Verdict::kOtherClass;
  }
}

}  // namespace

jit::CallFacts Replay::CallOf(const Step& step) const {
  return {.kind = jit::CallFacts::Kind{step.detail},
          .method = Operand<MethodHandle>(step, 0),
          .selector = Operand<jit::SelectorHandle>(step, 1)};
}

// A step's operands have passed all the earlier steps. So an object has the
// field, and a bci is that of the same instruction.
std::optional<Answer> Replay::Ask(const Step& step) {
  const auto klass = [&](size_t i = 0) {
    return Operand<ClassHandle>(step, i);
  };
  const auto method = [&] { return Operand<MethodHandle>(step); };
  const auto object = [&](size_t i = 0) {
    return Operand<ObjectHandle>(step, i);
  };
  const auto index = static_cast<uint16_t>(step.number);
  switch (step.question) {
    case Question::kPrimitiveArrayClass:
      return IfKnown(view_.PrimitiveArrayClass(jit::Cell{step.detail}));
    case Question::kSomeClass: {
      Class* found = Store::Get().FindClass(step.digest);
      if (found == nullptr) return std::nullopt;
      return Answer{Summarize(Wrap(view_.Hold(found))).handles, step.digest};
    }
    case Question::kDescribeClass:
      return Summarize(view_.Describe(klass()));
    case Question::kDescribeInstance:
      return Summarize(view_.DescribeInstance(klass()));
    case Question::kIsInitialized:
      if (!Unwrap(klass())->is_initialized()) return std::nullopt;
      return Answer();
    case Question::kArrayClassOf:
      return IfKnown(view_.ArrayClassOf(klass()));
    case Question::kDeclaredClass:
      return IfKnown(view_.DeclaredClass(klass(), piece_.TextAt(step.number)));
    case Question::kFieldOffset: {
      const std::string_view name = piece_.TextAt(step.number);
      const std::optional offset = view_.FieldOffset(
          klass(), name, piece_.TextAt(step.number + name.size() + 1));
      return Answer{.digest = static_cast<uint64_t>(offset.value_or(-1))};
    }
    case Question::kDescribeMethod:
      return Summarize(*Unwrap(method()), view_.Describe(method()));
    case Question::kFieldAt: {
      std::optional field = view_.FieldAt(method(), step.number);
      if (field && step.detail == 0) field->is_constant = false;
      return IfKnown(field);
    }
    case Question::kCallAt:
      return IfKnown(view_.CallAt(method(), step.number));
    case Question::kClassAt:
      return IfKnown(view_.ClassAt(method(), index));
    case Question::kConstantAt:
      return IfKnown(view_.ConstantAt(method(), index));
    case Question::kClassOf:
      return IfKnown(view_.ClassOf(object()));
    case Question::kMirrorOf:
      return IfKnown(view_.MirrorOf(klass()));
    case Question::kClassMirroredBy:
      return IfKnown(view_.ClassMirroredBy(object()));
    case Question::kRead:
      return IfKnown(view_.Read(object(), step.number, jit::Cell{step.detail}));
    case Question::kIsSubtype:
      return Answer{.digest = view_.IsSubtype(klass(0), klass(1))};
    case Question::kLink:
      return IfKnown(view_.Link(method(), object(1)));
    case Question::kSelect:
      return IfKnown(view_.Select(CallOf(step), klass(2)));
    case Question::kSelectUnique:
      return IfKnown(view_.SelectUnique(CallOf(step), klass(2)));
  }
}

void Replay::Link(const Step& step) {
  switch (step.question) {
    case Question::kFieldAt:
    case Question::kCallAt:
      return LinkQuietly(thread_, Unwrap(Operand<MethodHandle>(step)),
                         step.number);
    case Question::kClassAt:
    case Question::kConstantAt:
      return ResolveQuietly(thread_,
                            Unwrap(Operand<MethodHandle>(step))->holder,
                            static_cast<uint16_t>(step.number));
    case Question::kArrayClassOf:
      return MakeArrayClassQuietly(thread_, Unwrap(Operand<ClassHandle>(step)));
    default:
      return;
  }
}

// The compiler compares handles, so terms must be equal exactly as they were.
bool Replay::Matches(const Step& step, const Answer& answer) {
  if (answer.digest != step.digest) return false;
  const size_t first = OperandCount(step.question);
  for (size_t i = first; i < step.terms.size(); ++i) {
    const Term term = step.terms[i];
    if (term == kNoTerm) continue;
    const uintptr_t handle = answer.handles[i - first];
    if (term < handles_.size()) {
      if (handles_[term] != handle) return false;
    } else if (std::ranges::find(handles_, handle) == handles_.end()) {
      handles_.push_back(handle);
    } else {
      return false;
    }
  }
  return true;
}

std::optional<Verdict> Replay::FindObjection() {
  handles_ = {0, static_cast<uintptr_t>(Wrap(method_))};
  const uint32_t redefinitions = redefinition_count;
  for (const Step& step : piece_.steps()) {
    std::optional<Answer> answer = Ask(step);
    if (!answer) {
      Link(step);
      // An agent may have redefined a class meanwhile.
      if (redefinition_count != redefinitions) return Verdict::kNotLinked;
      answer = Ask(step);
    }
    if (!answer) return WhyUnknown(step.question);
    if (!Matches(step, *answer)) return WhyDifferent(step.question);
    if (step.question == Question::kDescribeMethod && step.detail != 0) {
      sources_.push_back(PreparedCodeOf(Unwrap(Operand<MethodHandle>(step))));
    }
  }
  return std::nullopt;
}

jit::CompiledMethod Replay::LinkedCode() const {
  jit::CompiledMethod code = piece_.Code();
  MapHandles(code, [this](uintptr_t term) { return handles_[term]; });
  return code;
}

}  // namespace tenon::vm::compiler
