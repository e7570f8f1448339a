#include "jit/frontend/intrinsics/intrinsics.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "heap/header.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/builder.h"
#include "jit/frontend/flow.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {

Intrinsics::Intrinsics(Activation& caller, MethodHandle callee,
                       const MethodFacts& facts, Arguments arguments)
    : caller_(caller),
      builder_(caller.builder_),
      graph_(caller.graph_),
      runtime_(caller.runtime_),
      callee_(callee),
      facts_(facts),
      arguments_(arguments) {}

Intrinsics::Result Intrinsics::Expand(Activation& caller, MethodHandle callee,
                                      const MethodFacts& facts,
                                      Arguments arguments) {
  Intrinsics intrinsics(caller, callee, facts, arguments);
  if (const Definition* definition = Find(facts)) {
    return (intrinsics.*definition->expand)();
  }
  const Routine* routine = FindRoutine(facts);
  return routine != nullptr ? intrinsics.CallRoutine(*routine) : std::nullopt;
}

Node* Intrinsics::OrRealMethod(const Test& done, Node* value) {
  if (MayGuard()) {
    Guard(done);
    return value;
  }
  const Fork fork = builder_.Branch(done, 0.9F);
  builder_.Enter(fork.if_false);
  Node* real = CallRealMethod();
  return builder_.Join(
      std::array{Path{fork.if_true, value}, Path{builder_.Leave(), real}});
}

Type Intrinsics::ResultType() const {
  return TypeOf(classfile::ResultType(facts_.descriptor));
}

ClassHandle Intrinsics::ConstantClass(const Node* mirror) {
  return mirror->Is(Op::kObject)
             ? runtime_.ClassMirroredBy(mirror->As<ObjectHandle>())
             : ClassHandle::kNone;
}

Node* Intrinsics::ClassMirroredBy(Node* mirror) {
  const ClassHandle klass = ConstantClass(mirror);
  if (klass != ClassHandle::kNone) return graph_.Class(klass);
  return builder_.Load(
      {Cell::kLong, mirror, runtime_.layout().mirror_class, kImmutable});
}

template <Op kOp>
Intrinsics::Result Intrinsics::Operation() {
  return builder_.Compute(graph_.NewNode(kOp, ResultType(), arguments_));
}

template <Rounding kRounding>
Intrinsics::Result Intrinsics::Round() {
  Node* node = graph_.NewNode(Op::kRound, Type::kDouble, arguments_);
  node->imm = static_cast<int64_t>(kRounding);
  return builder_.Compute(node);
}

template <Condition kFirstWins>
Intrinsics::Result Intrinsics::MinOrMax() {
  if (IsFloating(ResultType())) {
    return Operation<kFirstWins == Condition::kLess ? Op::kMin : Op::kMax>();
  }
  return builder_.Select({kFirstWins, arguments_[0], arguments_[1]},
                         arguments_[0], arguments_[1]);
}

template <FenceKind kKind>
Intrinsics::Result Intrinsics::Fence() {
  builder_.Append(Op::kFence, Type::kVoid)->imm = static_cast<int64_t>(kKind);
  return nullptr;
}

Intrinsics::Result Intrinsics::Abs() {
  Node* x = arguments_[0];
  if (IsFloating(x->type)) return Operation<Op::kAbs>();
  return builder_.Select({Condition::kLess, x, graph_.Constant(x->type, 0)},
                         builder_.Compute(Op::kNeg, x->type, {x}), x);
}

template <Entry kEntry>
Intrinsics::Result Intrinsics::Leaf() {
  return builder_.CallLeaf(kEntry, ResultType(), arguments_);
}

// The library's own code divides to find an overflow.
Intrinsics::Result Intrinsics::MultiplyExactly() {
  if (arguments_[1]->type != Type::kLong || !MayGuard()) return std::nullopt;
  Node* product =
      builder_.Compute(Op::kMul, Type::kLong, {arguments_[0], arguments_[1]});
  Guard({Condition::kEqual,
         builder_.Compute(Op::kMulHigh, Type::kLong,
                          {arguments_[0], arguments_[1]}),
         builder_.Compute(Op::kShr, Type::kLong, {product, graph_.Int(63)})});
  return product;
}

Intrinsics::Result Intrinsics::Power() {
  if (arguments_[1] != graph_.Double(2)) return Leaf<Entry::kPow>();
  return builder_.Compute(Op::kMul, Type::kDouble,
                          {arguments_[0], arguments_[0]});
}

Intrinsics::Result Intrinsics::Fma() {
  return caller_.translation_.machine.has_fma ? Operation<Op::kFma>()
                                              : std::nullopt;
}

Intrinsics::Result Intrinsics::RotateRight() {
  return builder_.Compute(
      Op::kRotateLeft, ResultType(),
      {arguments_[0], builder_.Compute(Op::kNeg, Type::kInt, {arguments_[1]})});
}

Intrinsics::Result Intrinsics::CheckIndex() {
  if (!MayGuard()) return std::nullopt;
  Node* index = arguments_[0];
  Node* length = arguments_[1];
  Guard({Condition::kGreaterOrEqual, length, graph_.Constant(length->type, 0)});
  Guard({Condition::kBelow, index, length});
  return index;
}

// The method returns its argument, and counts it for a compiler to read. This
// one goes by the branch's own profile, so nothing would ever see the counts.
Intrinsics::Result Intrinsics::ProfileBoolean() { return arguments_[0]; }

Intrinsics::Result Intrinsics::IsCompileConstant() {
  return graph_.Int(arguments_[0]->Has(kFloating) ? 1 : 0);
}

Intrinsics::Result Intrinsics::ObjectConstructor() {
  Node* object = arguments_[0];
  // The constructor's arguments are ready, so the allocation can be put off
  // until here or later.
  if (object->Is(Op::kNew)) {
    builder_.Append(Op::kCheckpoint, Type::kVoid)->state =
        caller_.StateBefore();
  }
  if (object->Has(kExactClass)) {
    return runtime_.Describe(object->known_class).has_finalizer
               ? CallRealMethod()
               : nullptr;
  }
  const Fork fork = builder_.Branch(
      {Condition::kNotEqual,
       builder_.Load({Cell::kBoolean, builder_.ClassOf(object),
                      runtime_.layout().klass.has_finalizer, kImmutable}),
       graph_.Int(0)},
      0.001F);
  builder_.Enter(fork.if_true);
  CallRealMethod();
  return builder_.Join(std::array{Path{builder_.Leave(), nullptr},
                                  Path{fork.if_false, nullptr}});
}

Intrinsics::Result Intrinsics::GetClass() {
  Node* object = arguments_[0];
  if (object->Has(kExactClass)) {
    return builder_.Constant(runtime_.MirrorOf(object->known_class));
  }
  Node* root = builder_.Load({Cell::kLong, builder_.ClassOf(object),
                              runtime_.layout().klass.mirror, kImmutable});
  return builder_.Load({Cell::kRef, root, 0, kImmutable | kNonNull});
}

// Reads the header, and calls the real method if there is no hash in it yet.
Intrinsics::Result Intrinsics::HashCode() {
  const Fork null_test =
      builder_.Branch(builder_.NotNull(arguments_[0]), 0.99F);
  builder_.Enter(null_test.if_true);
  Node* header =
      builder_.Load({Cell::kLong, arguments_[0], 0, kUnsafe, graph_.Long(0)});
  Node* shifted =
      builder_.Compute(Op::kUnsignedShr, Type::kLong,
                       {header, graph_.Int(heap::Header::kHashShift)});
  Node* hash =
      builder_.Compute(Op::kAnd, Type::kInt,
                       {builder_.Compute(Op::kConvert, Type::kInt, {shifted}),
                        graph_.Constant(Type::kInt, heap::Header::kHashMask)});
  const Fork fork =
      builder_.Branch({Condition::kNotEqual, hash, graph_.Int(0)}, 0.95F);
  builder_.Enter(fork.if_false);
  Node* fresh = CallRealMethod();
  return builder_.Join(std::array{Path{fork.if_true, hash},
                                  Path{builder_.Leave(), fresh},
                                  Path{null_test.if_false, graph_.Int(0)}});
}

Intrinsics::Result Intrinsics::IsInstance() {
  return builder_.BitOf(
      {Condition::kInstanceOf, arguments_[1], ClassMirroredBy(arguments_[0])});
}

// The library's own code makes the box, and the passes learn what is in it.
Intrinsics::Result Intrinsics::Box() {
  if (arguments_.size() != 1 || arguments_[0]->type == Type::kRef ||
      caller_.translation_.request.budget.is_quick ||
      !caller_.ShouldInline(callee_, facts_)) {
    return std::nullopt;
  }
  Node* content = arguments_[0];
  const bool is_long = content->type == Type::kLong;
  const std::optional<int32_t> offset =
      runtime_.FieldOffset(facts_.holder, "value", is_long ? "J" : "I");
  Node* object = caller_.Inline(callee_, facts_, arguments_);
  if (!builder_.is_reachable() || !offset || object->Has(kFloating) ||
      object->Is(Op::kNew)) {
    return object;
  }
  Node* box = builder_.Append(Op::kBox, Type::kRef,
                              {object, content, graph_.Class(facts_.holder)});
  box->imm = *offset;
  box->cell = is_long ? Cell::kLong : Cell::kInt;
  box->flags = kNonNull;
  return builder_.Typed(box, facts_.holder);
}

// Frames of reflection and of method handles do not count as callers.
Intrinsics::Result Intrinsics::CallerClass() {
  using classfile::VmAnnotation;
  if (caller_.caller_ == nullptr ||
      !caller_.facts_.annotations.Has(VmAnnotation::kCallerSensitive)) {
    return std::nullopt;
  }
  const MethodFacts& outer = caller_.caller_->facts_;
  if (outer.annotations.Has(VmAnnotation::kLambdaFormCompiled) ||
      outer.holder_name == "java/lang/reflect/Method" ||
      outer.holder_name.starts_with("jdk/internal/reflect/")) {
    return std::nullopt;
  }
  return builder_.Constant(runtime_.MirrorOf(outer.holder));
}

Intrinsics::Result Intrinsics::IsAssignableFrom() {
  const ClassHandle supertype = ConstantClass(arguments_[0]);
  const ClassHandle klass = ConstantClass(arguments_[1]);
  if (supertype == ClassHandle::kNone || klass == ClassHandle::kNone) {
    return std::nullopt;
  }
  const bool is_assignable = runtime_.Describe(klass).is_primitive
                                 ? klass == supertype
                                 : runtime_.IsSubtype(klass, supertype);
  return graph_.Int(is_assignable ? 1 : 0);
}

Intrinsics::Result Intrinsics::LengthOfArray() {
  Node* array = arguments_[0];
  if (array->known_class == ClassHandle::kNone ||
      !runtime_.Describe(array->known_class).is_array || !MayGuard()) {
    return std::nullopt;
  }
  Guard(builder_.NotNull(array));
  return builder_.LengthOf(array);
}

Intrinsics::Result Intrinsics::CloneArray() {
  Node* array = arguments_[0];
  if (!array->Has(kExactClass) ||
      !runtime_.Describe(array->known_class).is_array || !MayGuard()) {
    return std::nullopt;
  }
  Node* length = builder_.LengthOf(array);
  Node* copy = caller_.NewArray(array->known_class, length);
  Node* start = graph_.Int(0);
  Node* done = builder_.CallLeaf(Entry::kCopyArray, Type::kInt,
                                 std::array{array, start, copy, start, length});
  Guard({Condition::kNotEqual, done, graph_.Int(0)});
  return copy;
}

Intrinsics::Result Intrinsics::NewArray() {
  const ClassHandle component = ConstantClass(arguments_[0]);
  if (component == ClassHandle::kNone || !MayGuard()) return std::nullopt;
  const ClassHandle klass = runtime_.ArrayClassOf(component);
  if (klass == ClassHandle::kNone) return std::nullopt;
  Guard({Condition::kGreaterOrEqual, arguments_[1], graph_.Int(0)});
  return caller_.NewArray(klass, arguments_[1]);
}

Intrinsics::Result Intrinsics::AllocateInstance() {
  const ClassHandle klass = ConstantClass(arguments_[1]);
  if (klass == ClassHandle::kNone) return std::nullopt;
  const ClassFacts facts = runtime_.Describe(klass);
  if (!facts.is_concrete || facts.state != ClassFacts::State::kInitialized) {
    return std::nullopt;
  }
  caller_.RequireInitialized(klass);
  return caller_.NewInstance(klass);
}

// The leaf leaves what is huge, or may throw, to the real method.
Intrinsics::Result Intrinsics::CopyArray() {
  if (CopyPrimitives()) return nullptr;
  Node* done = builder_.CallLeaf(Entry::kCopyArray, Type::kInt, arguments_);
  return OrRealMethod({Condition::kNotEqual, done, graph_.Int(0)}, nullptr);
}

// If the arrays' class is known, the checks can be made here, where many fold.
bool Intrinsics::CopyPrimitives() {
  constexpr int32_t kMaxBytes = 256 << 10;  // Between two polls.
  const ClassHandle klass = arguments_[0]->known_class;
  if (klass == ClassHandle::kNone || klass != arguments_[2]->known_class ||
      !MayGuard()) {
    return false;
  }
  const Cell cell = runtime_.Describe(klass).element;
  if (cell == Cell::kRef) return false;
  Node* count = arguments_[4];
  Node* shift = graph_.Int(SizeShift(cell));
  const auto in_bytes = [&](Node* elements) {
    return builder_.Compute(
        Op::kShl, Type::kLong,
        {builder_.Compute(Op::kConvert, Type::kLong, {elements}), shift});
  };
  Guard({Condition::kBelowOrEqual, count,
         graph_.Int(kMaxBytes >> SizeShift(cell))});
  std::array<Node*, 5> inputs = {};
  for (const size_t side : {0, 2}) {
    Node* array = inputs[side] = arguments_[side];
    Node* index = arguments_[side + 1];
    Guard(builder_.NotNull(array));
    Guard({Condition::kGreaterOrEqual, index, graph_.Int(0)});
    // The sum of two ints that are not negative fits in an unsigned one.
    Guard({Condition::kBelowOrEqual,
           builder_.Compute(Op::kAdd, Type::kInt, {index, count}),
           builder_.LengthOf(array)});
    inputs[side + 1] = builder_.Compute(
        Op::kAdd, Type::kLong,
        {in_bytes(index), graph_.Long(FirstElementOffset(cell))});
  }
  inputs[4] = in_bytes(count);
  builder_.CallLeaf(Entry::kCopyBytes, Type::kVoid, inputs);
  return true;
}

Intrinsics::Result Intrinsics::CurrentThread() {
  const auto& offsets = runtime_.layout().thread;
  return builder_.Load({Cell::kRef, graph_.Thread(),
                        facts_.name == "currentThread" ? offsets.current_thread
                                                       : offsets.carrier_thread,
                        kNonNull});
}

Intrinsics::Result Intrinsics::SetCurrentThread() {
  builder_.Store(
      {Cell::kRef, graph_.Thread(), runtime_.layout().thread.current_thread},
      arguments_[1]);
  return nullptr;
}

Intrinsics::Result Intrinsics::AccessScopedValueCache() {
  const Access cache = {Cell::kRef, graph_.Thread(),
                        runtime_.layout().thread.scoped_value_cache};
  if (arguments_.empty()) return builder_.Load(cache);
  builder_.Store(cache, arguments_[0]);
  return nullptr;
}

Intrinsics::Result Intrinsics::Nothing() { return nullptr; }

Intrinsics::Result Intrinsics::RefersTo() {
  Node* referent = builder_.Load(
      {Cell::kRef, arguments_[0], runtime_.layout().referent, kWeak | kPeek});
  return builder_.BitOf({Condition::kEqual, referent, arguments_[1]});
}

Intrinsics::Result Intrinsics::KeepAlive() {
  builder_.Append(Op::kKeepAlive, Type::kVoid, {arguments_[0]});
  return nullptr;
}

// A char in a byte array, whose bounds the caller has checked.
Intrinsics::Result Intrinsics::AccessChar() {
  Node* index = builder_.Compute(Op::kConvert, Type::kLong, {arguments_[1]});
  const Access access = {
      Cell::kChar, arguments_[0], FirstElementOffset(Cell::kByte),
      kUnsafe | kBulkData,
      builder_.Compute(Op::kAdd, Type::kLong, {index, index})};
  if (arguments_.size() == 2) return builder_.Load(access);
  builder_.Store(access, arguments_[2]);
  return nullptr;
}

const Intrinsics::Definition* Intrinsics::Find(const MethodFacts& facts) {
  using I = Intrinsics;
  constexpr std::string_view kMath = "java/lang/Math";
  constexpr std::string_view kInteger = "java/lang/Integer";
  constexpr std::string_view kLong = "java/lang/Long";
  constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
  static constexpr Definition kDefinitions[] = {
      {"java/lang/Object", "<init>", &I::ObjectConstructor},
      {"java/lang/Object", "getClass", &I::GetClass},
      {"java/lang/Object", "clone", &I::CloneArray},
      {"java/lang/Object", "hashCode", &I::HashCode},
      {"java/lang/System", "identityHashCode", &I::HashCode},
      {"java/lang/System", "arraycopy", &I::CopyArray},
      {"java/lang/System", "nanoTime", &I::Leaf<Entry::kNanoTime>},
      {"java/lang/Class", "isInstance", &I::IsInstance},
      {"java/lang/Class", "isAssignableFrom", &I::IsAssignableFrom},
      {"java/lang/reflect/Array", "getLength", &I::LengthOfArray},
      {"jdk/internal/reflect/Reflection", "getCallerClass", &I::CallerClass},
      {"java/lang/reflect/Array", "newArray", &I::NewArray},
      {"java/lang/Thread", "currentThread", &I::CurrentThread},
      {"java/lang/Thread", "currentCarrierThread", &I::CurrentThread},
      {"java/lang/Thread", "setCurrentThread", &I::SetCurrentThread},
      {"java/lang/Thread", "scopedValueCache", &I::AccessScopedValueCache},
      {"java/lang/Thread", "setScopedValueCache", &I::AccessScopedValueCache},
      {"java/lang/Thread", "ensureMaterializedForStackWalk", &I::KeepAlive},
      {"java/lang/Thread", "onSpinWait", &I::Fence<FenceKind::kPause>},
      {"java/lang/VirtualThread", "notifyJvmtiMount", &I::Nothing},
      {"java/lang/VirtualThread", "notifyJvmtiUnmount", &I::Nothing},
      {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", &I::Nothing},
      {"java/lang/ref/Reference", "refersTo0", &I::RefersTo},
      {"java/lang/ref/Reference", "reachabilityFence", &I::KeepAlive},
      {"java/lang/StringUTF16", "getChar", &I::AccessChar},
      {"java/lang/StringUTF16", "putChar", &I::AccessChar},
      {"jdk/internal/util/Preconditions", "checkIndex", &I::CheckIndex},
      {"java/lang/invoke/MethodHandleImpl", "isCompileConstant",
       &I::IsCompileConstant},
      {"java/lang/invoke/MethodHandleImpl", "profileBoolean",
       &I::ProfileBoolean},
      {"java/lang/Float", "floatToRawIntBits", &I::Operation<Op::kBitcast>},
      {"java/lang/Float", "intBitsToFloat", &I::Operation<Op::kBitcast>},
      {"java/lang/Double", "doubleToRawLongBits", &I::Operation<Op::kBitcast>},
      {"java/lang/Double", "longBitsToDouble", &I::Operation<Op::kBitcast>},
      {"java/lang/StrictMath", "sqrt", &I::Operation<Op::kSqrt>},
      {kMath, "sqrt", &I::Operation<Op::kSqrt>},
      {kMath, "abs", &I::Abs},
      {kMath, "min", &I::MinOrMax<Condition::kLess>},
      {kMath, "max", &I::MinOrMax<Condition::kGreater>},
      {kMath, "floor", &I::Round<Rounding::kDown>},
      {kMath, "ceil", &I::Round<Rounding::kUp>},
      {kMath, "rint", &I::Round<Rounding::kNearest>},
      {kMath, "exp", &I::Leaf<Entry::kExp>},
      {kMath, "log", &I::Leaf<Entry::kLog>},
      {kMath, "multiplyExact", &I::MultiplyExactly},
      {kMath, "pow", &I::Power},
      {kMath, "fma", &I::Fma},
      {kMath, "multiplyHigh", &I::Operation<Op::kMulHigh>},
      {kMath, "unsignedMultiplyHigh", &I::Operation<Op::kUnsignedMulHigh>},
      {kInteger, "valueOf", &I::Box},
      {kInteger, "bitCount", &I::Operation<Op::kPopCount>},
      {kInteger, "numberOfLeadingZeros", &I::Operation<Op::kLeadingZeros>},
      {kInteger, "numberOfTrailingZeros", &I::Operation<Op::kTrailingZeros>},
      {kInteger, "reverseBytes", &I::Operation<Op::kByteSwap>},
      {kInteger, "rotateLeft", &I::Operation<Op::kRotateLeft>},
      {kInteger, "rotateRight", &I::RotateRight},
      {kLong, "valueOf", &I::Box},
      {kLong, "bitCount", &I::Operation<Op::kPopCount>},
      {kLong, "numberOfLeadingZeros", &I::Operation<Op::kLeadingZeros>},
      {kLong, "numberOfTrailingZeros", &I::Operation<Op::kTrailingZeros>},
      {kLong, "reverseBytes", &I::Operation<Op::kByteSwap>},
      {kLong, "rotateLeft", &I::Operation<Op::kRotateLeft>},
      {kLong, "rotateRight", &I::RotateRight},
      {kUnsafe, "allocateInstance", &I::AllocateInstance},
      {kUnsafe, "loadFence", &I::Fence<FenceKind::kSilent>},
      {kUnsafe, "storeFence", &I::Fence<FenceKind::kSilent>},
      {kUnsafe, "storeStoreFence", &I::Fence<FenceKind::kSilent>},
      {kUnsafe, "fullFence", &I::Fence<FenceKind::kStoreBeforeLoad>},
      {kUnsafe, "", &I::AccessUnsafely},
  };
  if (!facts.is_in_boot_loader) return nullptr;
  for (const Definition& definition : kDefinitions) {
    if (definition.holder == facts.holder_name &&
        (definition.name.empty() || definition.name == facts.name)) {
      return &definition;
    }
  }
  return nullptr;
}

}  // namespace tenon::jit
