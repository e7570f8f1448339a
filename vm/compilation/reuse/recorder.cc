#include "vm/compilation/reuse/recorder.h"

#include <algorithm>
#include <bit>

#include "classfile/bytecodes.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"
#include "vm/core/class_table.h"

namespace tenon::vm::compiler {
namespace {

using classfile::Instruction;
using classfile::Tag;
using jit::Assumption;
using jit::ClassHandle;
using jit::MethodHandle;
using jit::ObjectHandle;

// Of terms, and of steps. It keeps the indices from filling up.
constexpr size_t kMostEntries = 12'000;

template <typename Enum>
uint8_t DetailOf(Enum value) {
  return static_cast<uint8_t>(value);
}

}  // namespace

template <typename Matches>
uint16_t& Recorder::Index::Find(uint64_t hash, const Matches& matches) {
  for (size_t i = hash;; ++i) {
    uint16_t& place = places_[i & (places_.size() - 1)];
    if (place == 0 || matches(place)) return place;
  }
}

Recorder::Recorder(jit::Runtime& vm, const jit::Request& request)
    : vm_(vm),
      lock_count_(request.loop_entry ? request.loop_entry->lock_count
                                     : uint16_t{0}),
      handles_(1) {
  TermOfAnswer(static_cast<uintptr_t>(request.method));
}

uint16_t& Recorder::PlaceOf(uintptr_t handle) {
  return term_index_.Find(Digest({handle}),
                          [&](Term term) { return handles_[term] == handle; });
}

Term Recorder::TermOfAnswer(uintptr_t handle) {
  if (handle == 0) return kNoTerm;
  Term& term = PlaceOf(handle);
  if (term == kNoTerm) {
    term = static_cast<Term>(handles_.size());
    handles_.push_back(handle);
  }
  return term;
}

void Recorder::RestOn(const Class& klass) {
  const uint64_t fingerprint = FingerprintOf(klass);
  is_abandoned_ |= fingerprint == kNoFingerprint;
  fingerprints_.insert(fingerprint);
}

// What was in no answer is a class from a profile.
Term Recorder::TermOfOperand(uintptr_t handle) {
  if (handle == 0 || PlaceOf(handle) != kNoTerm) return TermOfAnswer(handle);
  const ClassHandle guess{handle};
  const Class* klass = Unwrap(guess);
  if (!klass->is_array()) {
    RestOn(*klass);
    Note({Question::kSomeClass}, {}, {{handle}, FingerprintOf(*klass)});
  } else if (klass->component->is_primitive()) {
    PrimitiveArrayClass(jit::CellOf(klass->component->type));
  } else {
    ArrayClassOf(Wrap(klass->component));
  }
  return PlaceOf(handle);
}

void Recorder::Note(Step step, std::initializer_list<Operand> operands,
                    const Answer& answer) {
  is_abandoned_ |= std::max(steps_.size(), handles_.size()) > kMostEntries;
  if (is_abandoned_) return;
  size_t i = 0;
  for (const Operand operand : operands) {
    step.terms[i++] = TermOfOperand(operand.bits);
  }
  for (const uintptr_t handle : answer.handles) {
    if (i < step.terms.size()) step.terms[i++] = TermOfAnswer(handle);
  }
  step.digest = answer.digest;
  const auto words = std::bit_cast<std::array<uint64_t, 3>>(step);
  uint16_t& place =
      step_index_.Find(Digest({words[0], words[1], words[2]}),
                       [&](uint16_t at) { return steps_[at - 1] == step; });
  if (place != 0) return;
  steps_.push_back(step);
  place = static_cast<uint16_t>(steps_.size());
}

template <typename Handle>
Handle Recorder::NoteIfKnown(Step step, std::initializer_list<Operand> operands,
                             Handle answer) {
  if (answer != Handle{}) Note(step, operands, Summarize(answer));
  return answer;
}

uint32_t Recorder::AddText(std::string_view text) {
  const std::string ended = std::string(text) + '\0';
  const size_t position = std::min(texts_.find(ended), texts_.size());
  if (position == texts_.size()) texts_ += ended;
  return static_cast<uint32_t>(position);
}

// The compiler also asks for states that it then has no use for.
bool Recorder::IsNeeded(const Step& step,
                        const jit::CompiledMethod& code) const {
  return step.question != Question::kIsInitialized ||
         std::ranges::count(code.assumptions,
                            Assumption{.kind = Assumption::Kind::kInitialized,
                                       .subject = handles_[step.terms[0]]}) !=
             0;
}

std::optional<NewPiece> Recorder::Finish(jit::CompiledMethod code) {
  if (is_abandoned_) return std::nullopt;
  std::vector<bool> is_needed;
  is_needed.reserve(steps_.size());
  for (const Step& step : steps_) is_needed.push_back(IsNeeded(step, code));
  const auto features = std::ranges::find(
      code.assumptions, Assumption::Kind::kCpuFeatures, &Assumption::kind);
  const Piece::Header header = {
      .cpu_features = static_cast<uint32_t>(features->value),
      .lock_count = lock_count_,
      .has_withheld = has_withheld_};
  MapHandles(code, [this](uintptr_t handle) { return TermOfOperand(handle); });
  if (is_abandoned_) return std::nullopt;
  std::vector<Step> needed;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (i >= is_needed.size() || is_needed[i]) needed.push_back(steps_[i]);
  }
  return NewPiece{Piece::Encode(header, needed, texts_, code),
                  {fingerprints_.begin(), fingerprints_.end()}};
}

jit::ClassFacts Recorder::Describe(ClassHandle klass) {
  const jit::ClassFacts facts = vm_.Describe(klass);
  if (Unwrap(klass)->file != nullptr) RestOn(*Unwrap(klass));
  Note({Question::kDescribeClass}, {klass}, Summarize(facts));
  if (facts.state == jit::ClassFacts::State::kInitialized) {
    Note({Question::kIsInitialized}, {klass}, {});
  }
  return facts;
}

bool Recorder::IsSubtype(ClassHandle klass, ClassHandle supertype) {
  const bool answer = vm_.IsSubtype(klass, supertype);
  Note({Question::kIsSubtype}, {klass, supertype}, {.digest = answer});
  return answer;
}

ClassHandle Recorder::PrimitiveArrayClass(jit::Cell element) {
  return NoteIfKnown({Question::kPrimitiveArrayClass, DetailOf(element)}, {},
                     vm_.PrimitiveArrayClass(element));
}

ClassHandle Recorder::ArrayClassOf(ClassHandle component) {
  return NoteIfKnown({Question::kArrayClassOf}, {component},
                     vm_.ArrayClassOf(component));
}

ClassHandle Recorder::DeclaredClass(ClassHandle holder,
                                    std::string_view descriptor) {
  const ClassHandle declared = vm_.DeclaredClass(holder, descriptor);
  if (declared == ClassHandle::kNone) return declared;
  return NoteIfKnown(
      {.question = Question::kDeclaredClass, .number = AddText(descriptor)},
      {holder}, declared);
}

std::optional<int32_t> Recorder::FieldOffset(ClassHandle holder,
                                             std::string_view name,
                                             std::string_view descriptor) {
  const std::optional offset = vm_.FieldOffset(holder, name, descriptor);
  if (offset) {
    const uint32_t text =
        AddText(std::string(name) + '\0' + std::string(descriptor));
    Note({.question = Question::kFieldOffset, .number = text}, {holder},
         {.digest = static_cast<uint64_t>(*offset)});
  }
  return offset;
}

jit::InstanceFacts Recorder::DescribeInstance(ClassHandle klass) {
  jit::InstanceFacts facts = vm_.DescribeInstance(klass);
  Note({Question::kDescribeInstance}, {klass}, Summarize(facts));
  return facts;
}

jit::MethodFacts Recorder::Describe(MethodHandle method) {
  const jit::MethodFacts facts = vm_.Describe(method);
  RestOn(*Unwrap(facts.holder));
  Note({Question::kDescribeMethod, facts.has_run}, {method},
       Summarize(*Unwrap(method), facts));
  if (facts.has_run) {
    History::Of(*Unwrap(method)->code).archived_profile.is_kept = true;
  }
  return facts;
}

std::optional<jit::FieldFacts> Recorder::FieldAt(MethodHandle method,
                                                 uint32_t bci) {
  const std::optional field = vm_.FieldAt(method, bci);
  if (field) {
    RestOn(*Unwrap(field->holder));
    Note({.question = Question::kFieldAt,
          .detail = field->is_constant,
          .number = bci},
         {method}, Summarize(*field));
  }
  return field;
}

std::optional<jit::CallFacts> Recorder::CallAt(MethodHandle method,
                                               uint32_t bci) {
  const std::optional call = vm_.CallAt(method, bci);
  if (call) {
    Note({.question = Question::kCallAt, .number = bci}, {method},
         Summarize(*call));
  }
  return call;
}

ClassHandle Recorder::ClassAt(MethodHandle method, uint16_t index) {
  return NoteIfKnown({.question = Question::kClassAt, .number = index},
                     {method}, vm_.ClassAt(method, index));
}

std::optional<jit::Value> Recorder::ConstantAt(MethodHandle method,
                                               uint16_t index) {
  const std::optional value = vm_.ConstantAt(method, index);
  if (!value) return value;
  const Tag tag = Unwrap(method)->holder->pool().TagAt(index);
  if (tag == Tag::kString) {
    public_values_.NoteLiteral(
        ObjectHandle{static_cast<uintptr_t>(value->bits)});
  }
  // A bootstrap method computed it, and there is no field to load it from.
  is_abandoned_ |= tag == Tag::kDynamic && value->type != jit::Type::kRef;
  Note({.question = Question::kConstantAt, .number = index}, {method},
       Summarize(*value));
  return value;
}

MethodHandle Recorder::Select(const jit::CallFacts& call,
                              ClassHandle receiver) {
  return NoteIfKnown({Question::kSelect, DetailOf(call.kind)},
                     {call.method, call.selector, receiver},
                     vm_.Select(call, receiver));
}

MethodHandle Recorder::SelectUnique(const jit::CallFacts& call,
                                    ClassHandle bound) {
  return NoteIfKnown({Question::kSelectUnique, DetailOf(call.kind)},
                     {call.method, call.selector, bound},
                     vm_.SelectUnique(call, bound));
}

std::optional<jit::CallFacts> Recorder::Link(MethodHandle linker,
                                             ObjectHandle object) {
  const std::optional call = vm_.Link(linker, object);
  if (call) Note({Question::kLink}, {linker, object}, Summarize(*call));
  return call;
}

ClassHandle Recorder::ClassOf(ObjectHandle object) {
  return NoteIfKnown({Question::kClassOf}, {object}, vm_.ClassOf(object));
}

ObjectHandle Recorder::MirrorOf(ClassHandle klass) {
  return NoteIfKnown({Question::kMirrorOf}, {klass}, vm_.MirrorOf(klass));
}

ClassHandle Recorder::ClassMirroredBy(ObjectHandle object) {
  return NoteIfKnown({Question::kClassMirroredBy}, {object},
                     vm_.ClassMirroredBy(object));
}

std::optional<jit::Value> Recorder::NoteIfPublic(bool is_public,
                                                 ObjectHandle object,
                                                 int64_t offset, jit::Cell cell,
                                                 jit::Value value) {
  // A step cannot say where in a huge array it was.
  if (!is_public || offset > INT32_MAX) {
    has_withheld_ = true;
    return std::nullopt;
  }
  Note({.question = Question::kRead,
        .detail = DetailOf(cell),
        .number = static_cast<uint32_t>(offset)},
       {object}, Summarize(value));
  return value;
}

// What is stable is not constant while it is zero, so there is nothing to note.
std::optional<jit::Value> Recorder::ReadField(MethodHandle method, uint32_t bci,
                                              const jit::FieldFacts& field,
                                              ObjectHandle object) {
  const std::optional value = vm_.ReadField(method, bci, field, object);
  if (!value || (value->bits == 0 && !field.is_constant)) return std::nullopt;
  // Whatever object a replay finds here must be known to have the field.
  if (Instruction(Unwrap(method)->info->code->bytecode, bci).opcode() ==
      classfile::Opcode::kGetfield) {
    IsSubtype(ClassOf(object), field.holder);
  }
  return NoteIfPublic(
      public_values_.AdmitField(*Unwrap(method), bci, object, *value), object,
      field.offset, field.cell, *value);
}

std::optional<jit::Value> Recorder::ReadArray(ObjectHandle array,
                                              int64_t offset, jit::Cell cell) {
  const std::optional value = vm_.ReadArray(array, offset, cell);
  const bool is_length = offset == jit::kArrayLengthOffset;
  if (!value || (value->bits == 0 && !is_length)) return std::nullopt;
  return NoteIfPublic(is_length ? public_values_.AdmitLength(array, *value)
                                : public_values_.AdmitElement(array, *value),
                      array, offset, cell, *value);
}

}  // namespace tenon::vm::compiler
