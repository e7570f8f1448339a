#include "jit/frontend/intrinsics.h"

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
  const Definition* definition = Find(facts);
  if (definition == nullptr) return std::nullopt;
  return (Intrinsics(caller, callee, facts, arguments).*definition->expand)();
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
  if (IsFloating(ResultType())) return std::nullopt;
  return builder_.Select({kFirstWins, arguments_[0], arguments_[1]},
                         arguments_[0], arguments_[1]);
}

template <bool kStoreBeforeLoad>
Intrinsics::Result Intrinsics::Fence() {
  builder_.Fence(kStoreBeforeLoad);
  return nullptr;
}

Intrinsics::Result Intrinsics::Abs() {
  Node* x = arguments_[0];
  if (IsFloating(x->type)) return Operation<Op::kAbs>();
  return builder_.Select({Condition::kLess, x, graph_.Constant(x->type, 0)},
                         builder_.Compute(Op::kNeg, x->type, {x}), x);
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

Intrinsics::Result Intrinsics::FirstArgument() { return arguments_[0]; }

Intrinsics::Result Intrinsics::IsCompileConstant() {
  return graph_.Int(arguments_[0]->Has(kFloating) ? 1 : 0);
}

Intrinsics::Result Intrinsics::ObjectConstructor() {
  Node* object = arguments_[0];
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
  const Arguments& a = arguments_;
  Node* done = builder_.CallLeaf(Entry::kCopyArray, Type::kInt, a);
  const Test copied = {Condition::kNotEqual, done, graph_.Int(0)};
  if (MayGuard()) {
    Guard(copied);
    return nullptr;
  }
  const Fork fork = builder_.Branch(copied, 0.9F);
  builder_.Enter(fork.if_false);
  CallRealMethod();
  return builder_.Join(
      std::array{Path{fork.if_true, nullptr}, Path{builder_.Leave(), nullptr}});
}

Intrinsics::Result Intrinsics::CurrentThread() {
  const auto& offsets = runtime_.layout().thread;
  return builder_.Load({Cell::kRef, graph_.Thread(),
                        facts_.name == "currentThread" ? offsets.current_thread
                                                       : offsets.carrier_thread,
                        kNonNull});
}

Intrinsics::Result Intrinsics::NanoTime() {
  return builder_.CallLeaf(Entry::kNanoTime, Type::kLong, {});
}

Intrinsics::Result Intrinsics::RefersTo() {
  Node* referent = builder_.Load(
      {Cell::kRef, arguments_[0], runtime_.layout().referent, kWeak | kPeek});
  return builder_.BitOf({Condition::kEqual, referent, arguments_[1]});
}

Intrinsics::Result Intrinsics::ReachabilityFence() {
  builder_.Append(Op::kKeepAlive, Type::kVoid, {arguments_[0]});
  return nullptr;
}

// A char in a byte array, whose bounds the caller has checked.
Intrinsics::Result Intrinsics::AccessChar() {
  Node* index = builder_.Compute(Op::kConvert, Type::kLong, {arguments_[1]});
  const Access access = {
      Cell::kChar, arguments_[0], FirstElementOffset(Cell::kByte), kUnsafe,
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
      {"java/lang/Object", "hashCode", &I::HashCode},
      {"java/lang/System", "identityHashCode", &I::HashCode},
      {"java/lang/System", "arraycopy", &I::CopyArray},
      {"java/lang/System", "nanoTime", &I::NanoTime},
      {"java/lang/Class", "isInstance", &I::IsInstance},
      {"java/lang/reflect/Array", "newArray", &I::NewArray},
      {"java/lang/Thread", "currentThread", &I::CurrentThread},
      {"java/lang/Thread", "currentCarrierThread", &I::CurrentThread},
      {"java/lang/ref/Reference", "refersTo0", &I::RefersTo},
      {"java/lang/ref/Reference", "reachabilityFence", &I::ReachabilityFence},
      {"java/lang/StringUTF16", "getChar", &I::AccessChar},
      {"java/lang/StringUTF16", "putChar", &I::AccessChar},
      {"jdk/internal/util/Preconditions", "checkIndex", &I::CheckIndex},
      {"java/lang/invoke/MethodHandleImpl", "isCompileConstant",
       &I::IsCompileConstant},
      {"java/lang/invoke/MethodHandleImpl", "profileBoolean",
       &I::FirstArgument},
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
      {kMath, "fma", &I::Fma},
      {kMath, "multiplyHigh", &I::Operation<Op::kMulHigh>},
      {kMath, "unsignedMultiplyHigh", &I::Operation<Op::kUnsignedMulHigh>},
      {kInteger, "bitCount", &I::Operation<Op::kPopCount>},
      {kInteger, "numberOfLeadingZeros", &I::Operation<Op::kLeadingZeros>},
      {kInteger, "numberOfTrailingZeros", &I::Operation<Op::kTrailingZeros>},
      {kInteger, "reverseBytes", &I::Operation<Op::kByteSwap>},
      {kInteger, "rotateLeft", &I::Operation<Op::kRotateLeft>},
      {kInteger, "rotateRight", &I::RotateRight},
      {kLong, "bitCount", &I::Operation<Op::kPopCount>},
      {kLong, "numberOfLeadingZeros", &I::Operation<Op::kLeadingZeros>},
      {kLong, "numberOfTrailingZeros", &I::Operation<Op::kTrailingZeros>},
      {kLong, "reverseBytes", &I::Operation<Op::kByteSwap>},
      {kLong, "rotateLeft", &I::Operation<Op::kRotateLeft>},
      {kLong, "rotateRight", &I::RotateRight},
      {kUnsafe, "allocateInstance", &I::AllocateInstance},
      {kUnsafe, "loadFence", &I::Fence<false>},
      {kUnsafe, "storeFence", &I::Fence<false>},
      {kUnsafe, "storeStoreFence", &I::Fence<false>},
      {kUnsafe, "fullFence", &I::Fence<true>},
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
