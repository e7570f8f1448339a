// Fields, arrays, allocation and locks.

#include <array>
#include <cstdint>
#include <optional>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

using classfile::Opcode;

// How far a load of a constant field is followed back.
constexpr int kMostMerges = 4;
constexpr size_t kMostPaths = 4;

Access AccessTo(const FieldFacts& field, Node* object) {
  return {
      .cell = field.cell,
      .base = object,
      .offset = field.offset,
      .flags = field.is_final ? kFinal : 0U,
      .ordering = field.is_volatile ? Ordering::kVolatile : Ordering::kPlain,
      .field_tag = field.tag};
}

}  // namespace

// Code that uses a class while it is being initialised is good for the
// initialising thread only, and only until then.
bool Activation::RequireInitialized(ClassHandle klass) {
  const ClassFacts::State state = runtime_.Describe(klass).state;
  if (state == ClassFacts::State::kInitialized) {
    builder_.Assume(Assumption::Kind::kInitialized, klass);
    return true;
  }
  if (state == ClassFacts::State::kUnusable) {
    Deoptimize(Trap::kUnresolved);
    return false;
  }
  const Layout& layout = runtime_.layout();
  Node* base = graph_.Class(klass);
  Guard({Condition::kEqual,
         builder_.Load({Cell::kByte, base, layout.klass.state}),
         graph_.Int(layout.initializing_state)},
        Trap::kUnresolved);
  Guard({Condition::kEqual,
         builder_.Load({Cell::kLong, base, layout.klass.initializing_thread}),
         graph_.Thread()},
        Trap::kUnresolved);
  return true;
}

void Activation::AccessField() {
  const std::optional<FieldFacts> field = runtime_.FieldAt(method_, at_.bci());
  if (!field) return Deoptimize(Trap::kUnresolved);
  const Opcode opcode = at_.opcode();
  const bool is_static = opcode <= Opcode::kPutstatic;
  if (is_static && !RequireInitialized(field->holder)) return;
  const bool stores =
      opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  Node* value = stores ? Pop(TypeOf(field->cell)) : nullptr;
  Node* object = is_static ? builder_.Constant(runtime_.MirrorOf(field->holder))
                           : CheckNotNull(Pop(Type::kRef));
  if (!stores) return Push(LoadField(*field, object));
  if (field->cell == Cell::kBoolean) {
    value = builder_.Narrow(Cell::kBoolean, value);
  }
  if (field->cell == Cell::kRef) OfferRestart();
  NoteInitialValue(*field, object, value);
  builder_.Store(AccessTo(*field, object), value);
}

// What a lambda has captured is known to its body, so that calls on it can be
// inlined. A store in the allocation's own block comes before every load.
void Activation::NoteInitialValue(const FieldFacts& field, const Node* object,
                                  Node* value) {
  if (!object->Is(Op::kNew) || field.cell < Cell::kInt) return;
  const auto [entry, is_first] =
      translation_.initial_values.try_emplace({object, field.offset}, value);
  if (!is_first || object->block != builder_.block()) entry->second = nullptr;
}

// What a constant field holds, if that is known on every path by which the
// object may have come; or null. The object itself may then never be needed.
Node* Activation::ContentOf(const FieldFacts& field, Node* object, int merges) {
  object = Unrefined(object);
  const Type type = TypeOf(field.cell);
  // On such a path a check has failed before the load.
  if (object->IsNull() ||
      (object->Has(kExactClass) &&
       !runtime_.IsSubtype(object->known_class, field.holder))) {
    return graph_.Constant(type, 0);
  }
  if (object->Is(Op::kBox)) return object->inputs[1];
  if (object->Is(Op::kObject)) {
    const std::optional<Value> content = runtime_.ReadField(
        method_, at_.bci(), field, object->As<ObjectHandle>());
    return content && !field.is_stable ? builder_.Constant(*content) : nullptr;
  }
  if (object->Is(Op::kNew)) {
    const auto known = translation_.initial_values.find({object, field.offset});
    return known != translation_.initial_values.end() ? known->second : nullptr;
  }
  if (!object->Is(Op::kPhi) || merges == 0 ||
      object->inputs.size() > kMostPaths ||
      translation_.loop_headers.contains(object->block)) {
    return nullptr;
  }
  Node* contents[kMostPaths];
  for (size_t i = 0; Node* input : object->inputs) {
    Node* content = ContentOf(field, input, merges - 1);
    if (content == nullptr) return nullptr;
    contents[i++] = content;
  }
  Node* phi = graph_.NewNode(Op::kPhi, type,
                             std::span(contents, object->inputs.size()));
  object->block->Append(phi);
  return builder_.Typed(phi, field.declared_class);
}

Node* Activation::LoadField(const FieldFacts& field, Node* object) {
  const bool is_target =
      field.is_call_site_target && translation_.request.speculate;
  if (object->Is(Op::kObject) &&
      (field.is_constant || field.is_stable || is_target)) {
    const std::optional<Value> content = runtime_.ReadField(
        method_, at_.bci(), field, object->As<ObjectHandle>());
    if (!content && field.is_constant) {
      return builder_.Typed(
          builder_.Load({field.cell, object, field.offset, kImmutable}),
          field.declared_class);
    }
    if (content && (field.is_constant || content->bits != 0)) {
      Node* value = builder_.Constant(*content);
      if (is_target) {
        builder_.Assume({Assumption::Kind::kCallSiteTarget, field.offset,
                         object->As<uintptr_t>(), value->imm});
      }
      if (field.is_stable && value->Is(Op::kObject)) {
        translation_.stable_arrays.try_emplace(value, field.declared_class);
      }
      return value;
    }
  }
  if (field.is_constant && !object->Has(kFloating) && facts_.name != "<init>") {
    if (Node* known = ContentOf(field, object, kMostMerges)) return known;
  }
  Access access = AccessTo(field, object);
  if (field.is_referent) access.flags = kWeak;
  // Another thread may close a memory session, and then sees to this frame.
  if (field.cell == Cell::kInt &&
      facts_.holder_name == "jdk/internal/foreign/MemorySessionImpl") {
    builder_.Assume({Assumption::Kind::kSessionsStayOpen});
  }
  return builder_.Typed(builder_.Load(access), field.declared_class);
}

Access Activation::PopElement(Cell cell) {
  Node* index = Pop(Type::kInt);
  Node* array = CheckNotNull(Pop(Type::kRef));
  Node* length = builder_.LengthOf(array);
  Check({Condition::kBelow, index, length}, Entry::kThrowIndexOutOfBounds,
        {index, length});
  return {cell, array, graph_.FirstElementOffset(cell), kElement, index};
}

void Activation::LoadElement(Cell cell) {
  const Access element = PopElement(cell);
  if (!builder_.is_reachable()) return;
  Node* array = element.base;
  const auto stable = translation_.stable_arrays.find(array);
  if (stable != translation_.stable_arrays.end() &&
      element.index->IsConstant() && element.index->imm >= 0) {
    const int64_t offset =
        element.offset + (element.index->imm << graph_.SizeShift(cell));
    const std::optional<Value> content =
        runtime_.ReadArray(array->As<ObjectHandle>(), offset, cell);
    if (content && content->bits != 0) {
      Node* value = builder_.Constant(*content);
      // As deep as the field's declaration goes.
      const ClassHandle inner =
          stable->second != ClassHandle::kNone
              ? runtime_.Describe(stable->second).component
              : ClassHandle::kNone;
      if (inner != ClassHandle::kNone && runtime_.Describe(inner).is_array) {
        translation_.stable_arrays.try_emplace(value, inner);
      }
      return Push(value);
    }
  }
  Node* value = builder_.Load(element);
  if (cell == Cell::kRef && array->known_class != ClassHandle::kNone) {
    builder_.Typed(value, runtime_.Describe(array->known_class).component);
  }
  Push(value);
}

void Activation::StoreElement(Cell cell) {
  Node* value = Pop(TypeOf(cell));
  const Access element = PopElement(cell);
  if (!builder_.is_reachable()) return;
  if (cell == Cell::kRef) {
    CheckArrayStore(element.base, value);
    OfferRestart();
  }
  if (cell == Cell::kByte) value = NarrowForByteArray(element.base, value);
  builder_.Store(element, value);
}

// One instruction serves bytes and booleans, and a boolean keeps only bit 0.
Node* Activation::NarrowForByteArray(Node* array, Node* value) {
  const Range range = RangeOf(value);
  if (range.min >= 0 && range.max <= 1) return value;
  Node* booleans = graph_.Class(runtime_.PrimitiveArrayClass(Cell::kBoolean));
  const Test is_boolean = {Condition::kHasClass, array, booleans};
  if (MayBetAgainst(Trap::kReceiver)) {
    Guard(is_boolean.Negated(), Trap::kReceiver);
    return value;
  }
  return builder_.Select(is_boolean, builder_.Narrow(Cell::kBoolean, value),
                         value);
}

Node* Activation::NewInstance(ClassHandle klass) {
  Node* object = builder_.Append(Op::kNew, Type::kRef, {graph_.Class(klass)});
  const ClassFacts facts = runtime_.Describe(klass);
  object->imm = facts.instance_size;
  object->state = StateBefore();
  object->flags = kNonNull | kExactClass | (facts.is_reference ? kWeak : 0);
  object->known_class = klass;
  return object;
}

Node* Activation::NewArray(ClassHandle array_class, Node* length) {
  Check({Condition::kGreaterOrEqual, length, graph_.Int(0)},
        Entry::kThrowNegativeSize, {length});
  Node* array = builder_.Append(Op::kNewArray, Type::kRef,
                                {graph_.Class(array_class), length});
  array->cell = runtime_.Describe(array_class).element;
  array->state = StateBefore();
  array->flags = kNonNull | kExactClass;
  array->known_class = array_class;
  return array;
}

void Activation::TranslateNew() {
  const ClassHandle klass = ClassOperand();
  if (klass == ClassHandle::kNone || !runtime_.Describe(klass).is_concrete) {
    return Deoptimize(Trap::kUnresolved);
  }
  if (RequireInitialized(klass)) Push(NewInstance(klass));
}

void Activation::TranslateNewArray() {
  ClassHandle klass = ClassHandle::kNone;
  if (at_.opcode() == Opcode::kNewarray) {
    klass = runtime_.PrimitiveArrayClass(CellOf(at_.array_type()));
  } else if (const ClassHandle component = ClassOperand();
             component != ClassHandle::kNone) {
    klass = runtime_.ArrayClassOf(component);
  }
  if (klass == ClassHandle::kNone) return Deoptimize(Trap::kUnresolved);
  Push(NewArray(klass, Pop(Type::kInt)));
}

void Activation::TranslateNewMultiArray() {
  const ClassHandle klass = ClassOperand();
  if (klass == ClassHandle::kNone) return Deoptimize(Trap::kUnresolved);
  Node* lengths = NewArray(runtime_.PrimitiveArrayClass(Cell::kInt),
                           graph_.Int(at_.dimensions()));
  for (int i = at_.dimensions(); i-- > 0;) {
    builder_.Store({Cell::kInt, lengths, FirstElementOffset(Cell::kInt),
                    kElement, graph_.Int(i)},
                   Pop(Type::kInt));
  }
  Node* array = CallRuntime(Entry::kNewMultiArray, Type::kRef,
                            {graph_.Class(klass), lengths});
  array->flags = kNonNull | kExactClass;
  array->known_class = klass;
  Push(array);
}

// A thread can be stopped only while it waits for the lock, and has the lock by
// the time that it comes back. So the state is the one after the instruction.
void Activation::Lock(Node* object, uint32_t next_bci) {
  ++frame_.lock_count;
  builder_.Append(Op::kMonitorEnter, Type::kVoid, {object})->state =
      StateAt(next_bci);
}

void Activation::Unlock() {
  --frame_.lock_count;
  builder_.Append(Op::kMonitorExit, Type::kVoid);
}

void Activation::TranslateMonitorExit() {
  if (frame_.lock_count <= MethodLocks()) return Refuse("locks are not nested");
  Guard({Condition::kEqual, Pop(Type::kRef),
         builder_.Append(Op::kNewestLock, Type::kRef)},
        Trap::kIrregular);
  Unlock();
}

}  // namespace tenon::jit
