// Fields, arrays, allocation, type tests and locks.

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

Access AccessTo(const FieldFacts& field, Node* object) {
  return {
      .cell = field.cell,
      .base = object,
      .offset = field.offset,
      .flags = field.is_final ? kFinal : 0U,
      .ordering = field.is_volatile ? Ordering::kVolatile : Ordering::kPlain};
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
  NoteInitialValue(*field, object, value);
  builder_.Store(AccessTo(*field, object), value);
}

// What a lambda has captured is known to its body, so that calls on it can be
// inlined. A store in the allocation's own block comes before every load.
void Activation::NoteInitialValue(const FieldFacts& field, const Node* object,
                                  Node* value) {
  if (!object->Is(Op::kNew) || field.cell != Cell::kRef) return;
  const auto [entry, is_first] =
      translation_.initial_values.try_emplace({object, field.offset}, value);
  if (!is_first || object->block != builder_.block()) entry->second = nullptr;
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
        value->flags |= kStableArray;
      }
      return value;
    }
  }
  if (field.is_constant && object->Is(Op::kNew) && facts_.name != "<init>") {
    const auto known = translation_.initial_values.find({object, field.offset});
    if (known != translation_.initial_values.end() &&
        known->second != nullptr) {
      return known->second;
    }
  }
  Access access = AccessTo(field, object);
  if (field.is_referent) access.flags = kWeak;
  // Another thread may close a memory session between two accesses, so its
  // state is loaded for each.
  if (field.cell == Cell::kInt && !field.is_volatile &&
      facts_.holder_name == "jdk/internal/foreign/MemorySessionImpl") {
    access.ordering = Ordering::kOpaque;
  }
  return builder_.Typed(builder_.Load(access), field.declared_class);
}

Access Activation::PopElement(Cell cell) {
  Node* index = Pop(Type::kInt);
  Node* array = CheckNotNull(Pop(Type::kRef));
  Node* length = builder_.LengthOf(array);
  Check({Condition::kBelow, index, length}, Entry::kThrowIndexOutOfBounds,
        {index, length});
  return {cell, array, FirstElementOffset(cell), kElement, index};
}

void Activation::LoadElement(Cell cell) {
  const Access element = PopElement(cell);
  if (!builder_.is_reachable()) return;
  Node* array = element.base;
  if (array->Has(kStableArray) && element.index->IsConstant() &&
      element.index->imm >= 0) {
    const int64_t offset =
        element.offset + (element.index->imm << SizeShift(cell));
    const std::optional<Value> content =
        runtime_.ReadArray(array->As<ObjectHandle>(), offset, cell);
    if (content && content->bits != 0) return Push(builder_.Constant(*content));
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
  if (cell == Cell::kRef) CheckArrayStore(element.base, value);
  if (cell == Cell::kByte) value = NarrowForByteArray(element.base, value);
  builder_.Store(element, value);
}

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
  if (!is_cast) {
    return Push(builder_.BitOf({Condition::kInstanceOf, object, wanted}));
  }
  const Test test = {Condition::kCastable, object, wanted};
  Check(test, Entry::kThrowClassCast, {object, wanted});
  Push(Learn(test));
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
