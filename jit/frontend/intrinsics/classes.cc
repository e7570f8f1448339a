// Questions about classes.

#include <array>
#include <optional>

#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

Node* MirrorOf(Call& call, Node* klass) {
  Node* root = call.builder.Load(
      {Cell::kLong, klass, call.runtime.layout().klass.mirror, kImmutable});
  return call.builder.Typed(
      call.builder.Load({Cell::kRef, root, 0, kImmutable | kNonNull}),
      call.runtime.DeclaredClass(call.callee.holder, "Ljava/lang/Class;"));
}

Result GetClass(Call& call) {
  Node* object = call.arguments[0];
  if (object->Has(kExactClass)) {
    return call.builder.Constant(call.runtime.MirrorOf(object->known_class));
  }
  return MirrorOf(call, call.builder.ClassOf(object));
}

Result GetSuperclass(Call& call) {
  Builder& builder = call.builder;
  const auto& offsets = call.runtime.layout().klass;
  Node* klass = ClassMirroredBy(call, call.arguments[0]);
  Node* interface_bit = builder.Compute(
      Op::kAnd, Type::kInt,
      {builder.Load({Cell::kChar, klass, offsets.flags, kImmutable}),
       call.graph.Int(classfile::kAccInterface)});
  const Fork is_class = builder.Branch(
      {Condition::kEqual, interface_bit, call.graph.Int(0)}, 0.9F);
  builder.Enter(is_class.if_true);
  Node* super = builder.Load({Cell::kLong, klass, offsets.super, kImmutable});
  const Fork has_super =
      builder.Branch({Condition::kNotEqual, super, call.graph.Long(0)}, 0.7F);
  builder.Enter(has_super.if_true);
  Node* mirror = MirrorOf(call, super);
  return builder.Join(std::array{Path{builder.Leave(), mirror},
                                 Path{has_super.if_false, call.graph.Null()},
                                 Path{is_class.if_false, call.graph.Null()}});
}

Result IsInstance(Call& call) {
  return call.builder.BitOf({Condition::kInstanceOf, call.arguments[1],
                             ClassMirroredBy(call, call.arguments[0])});
}

Result IsAssignableFrom(Call& call) {
  const ClassHandle supertype = ConstantClass(call, call.arguments[0]);
  const ClassHandle klass = ConstantClass(call, call.arguments[1]);
  if (supertype == ClassHandle::kNone || klass == ClassHandle::kNone) {
    if (!call.MayGuard()) return std::nullopt;
    call.Guard(call.builder.NotNull(call.arguments[1]));
    Node* wanted = ClassMirroredBy(call, call.arguments[0]);
    Node* given = ClassMirroredBy(call, call.arguments[1]);
    if (given->Is(Op::kClassOf)) {
      return call.builder.BitOf(
          {Condition::kInstanceOf, given->inputs[0], wanted});
    }
    const Fork same =
        call.builder.Branch({Condition::kEqual, given, wanted}, 0.5F);
    call.builder.Enter(same.if_false);
    Node* answer =
        call.builder.Append(Op::kCallStub, Type::kInt, {given, wanted});
    answer->imm = static_cast<int64_t>(Entry::kIsSubtype);
    answer->flags = kBit;
    return call.builder.Join(std::array{Path{same.if_true, call.graph.Int(1)},
                                        Path{call.builder.Leave(), answer}});
  }
  const bool is_assignable = call.runtime.Describe(klass).is_primitive
                                 ? klass == supertype
                                 : call.runtime.IsSubtype(klass, supertype);
  return call.graph.Int(is_assignable ? 1 : 0);
}

// Frames of reflection and of method handles do not count as callers.
Result CallerClass(Call& call) {
  using classfile::VmAnnotation;
  const MethodFacts* outer = call.CallerAt(1);
  if (outer == nullptr ||
      !call.CallerAt(0)->annotations.Has(VmAnnotation::kCallerSensitive) ||
      outer->annotations.Has(VmAnnotation::kLambdaFormCompiled) ||
      outer->holder_name == "java/lang/reflect/Method" ||
      outer->holder_name.starts_with("jdk/internal/reflect/")) {
    return std::nullopt;
  }
  return call.builder.Constant(call.runtime.MirrorOf(outer->holder));
}

constexpr Row kObject[] = {
    {"getClass", "()Ljava/lang/Class;", GetClass},
};
constexpr Row kClass[] = {
    {"getSuperclass", "()Ljava/lang/Class;", GetSuperclass},
    {"isInstance", "(Ljava/lang/Object;)Z", IsInstance},
    {"isAssignableFrom", "(Ljava/lang/Class;)Z", IsAssignableFrom},
};
constexpr Row kReflection[] = {
    {"getCallerClass", "()Ljava/lang/Class;", CallerClass},
};

constexpr Holder kTable[] = {
    {"java/lang/Object", kObject},
    {"java/lang/Class", kClass},
    {"jdk/internal/reflect/Reflection", kReflection},
};

}  // namespace

ClassHandle ConstantClass(Call& call, const Node* mirror) {
  return mirror->Is(Op::kObject)
             ? call.runtime.ClassMirroredBy(mirror->As<ObjectHandle>())
             : ClassHandle::kNone;
}

Node* ClassMirroredBy(Call& call, Node* mirror) {
  if (Node* klass = call.builder.ClassBehind(mirror)) return klass;
  return call.builder.Load(
      {Cell::kLong, mirror, call.runtime.layout().mirror_class, kImmutable});
}

Table ClassTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
