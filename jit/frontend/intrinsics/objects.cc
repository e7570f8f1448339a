// An object's birth, identity and reachability, and the hints of method
// handles.

#include <array>
#include <optional>

#include "heap/header.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

Result ObjectConstructor(Call& call) {
  Node* object = call.arguments[0];
  // The constructor's arguments are ready, so the allocation can be put off
  // until here or later.
  if (object->Is(Op::kNew)) {
    call.builder.Append(Op::kCheckpoint, Type::kVoid)->state =
        call.StateBefore();
  }
  if (object->Has(kExactClass)) {
    return call.runtime.Describe(object->known_class).has_finalizer
               ? call.CallRealMethod()
               : nullptr;
  }
  const Fork fork = call.builder.Branch(
      {Condition::kNotEqual,
       call.builder.Load({Cell::kBoolean, call.builder.ClassOf(object),
                          call.runtime.layout().klass.has_finalizer,
                          kImmutable}),
       call.graph.Int(0)},
      0.001F);
  call.builder.Enter(fork.if_true);
  call.CallRealMethod();
  return call.builder.Join(std::array{Path{call.builder.Leave(), nullptr},
                                      Path{fork.if_false, nullptr}});
}

Result AllocateInstance(Call& call) {
  const ClassHandle klass = ConstantClass(call, call.arguments[1]);
  if (klass == ClassHandle::kNone) return std::nullopt;
  const ClassFacts facts = call.runtime.Describe(klass);
  if (!facts.is_concrete || facts.state != ClassFacts::State::kInitialized) {
    return std::nullopt;
  }
  return call.NewInstance(klass);
}

// Reads the header, and calls the real method if there is no hash in it yet.
Result HashCode(Call& call) {
  const Fork null_test =
      call.builder.Branch(call.builder.NotNull(call.arguments[0]), 0.99F);
  call.builder.Enter(null_test.if_true);
  Node* header = call.builder.Load({Cell::kLong, call.arguments[0], 0, kUnsafe,
                                    call.graph.Long(0), Ordering::kOpaque});
  Node* shifted =
      call.builder.Compute(Op::kUnsignedShr, Type::kLong,
                           {header, call.graph.Int(heap::Header::kHashShift)});
  Node* hash = call.builder.Compute(
      Op::kAnd, Type::kInt,
      {call.builder.Compute(Op::kConvert, Type::kInt, {shifted}),
       call.graph.Constant(Type::kInt, heap::Header::kHashMask)});
  const Fork fork = call.builder.Branch(
      {Condition::kNotEqual, hash, call.graph.Int(0)}, 0.95F);
  call.builder.Enter(fork.if_false);
  Node* fresh = call.CallRealMethod();
  return call.builder.Join(
      std::array{Path{fork.if_true, hash}, Path{call.builder.Leave(), fresh},
                 Path{null_test.if_false, call.graph.Int(0)}});
}

Result RefersTo(Call& call) {
  Node* referent =
      call.builder.Load({Cell::kRef, call.arguments[0],
                         call.runtime.layout().referent, kWeak | kPeek});
  return call.builder.BitOf({Condition::kEqual, referent, call.arguments[1]});
}

Result KeepAlive(Call& call) {
  call.builder.Append(Op::kKeepAlive, Type::kVoid, {call.arguments[0]});
  return nullptr;
}

Result FillInStackTrace(Call& call) {
  call.CallUnlessUnread();
  return call.arguments[0];
}

// The method returns its argument, and counts it for a compiler to read. This
// one goes by the branch's own profile, so nothing would ever see the counts.
Result ProfileBoolean(Call& call) { return call.arguments[0]; }

Result IsCompileConstant(Call& call) {
  return call.graph.Int(call.arguments[0]->Has(kFloating) ? 1 : 0);
}

constexpr Row kObject[] = {
    {"<init>", "()V", ObjectConstructor},
    {"hashCode", "()I", HashCode},
};
constexpr Row kThrowable[] = {
    {"fillInStackTrace", "(I)Ljava/lang/Throwable;", FillInStackTrace},
};
constexpr Row kSystem[] = {
    {"identityHashCode", "(Ljava/lang/Object;)I", HashCode},
};
constexpr Row kReference[] = {
    {"refersTo0", "(Ljava/lang/Object;)Z", RefersTo},
    {"reachabilityFence", "(Ljava/lang/Object;)V", KeepAlive},
};
constexpr Row kThread[] = {
    {"ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", KeepAlive},
};
constexpr Row kAllocation[] = {
    {"allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;",
     AllocateInstance},
};
constexpr Row kMethodHandles[] = {
    {"isCompileConstant", "(Ljava/lang/Object;)Z", IsCompileConstant},
    {"profileBoolean", "(Z[I)Z", ProfileBoolean},
};

constexpr Holder kTable[] = {
    {"java/lang/Object", kObject},
    {"java/lang/Throwable", kThrowable},
    {"java/lang/System", kSystem},
    {"java/lang/ref/Reference", kReference},
    {"java/lang/Thread", kThread},
    {"jdk/internal/misc/Unsafe", kAllocation},
    {"java/lang/invoke/MethodHandleImpl", kMethodHandles},
};

}  // namespace

Table ObjectTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
