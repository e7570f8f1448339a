// Questions about classes.

#include <optional>

#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

Node* ClassMirroredBy(Call& call, Node* mirror) {
  const ClassHandle klass = ConstantClass(call, mirror);
  if (klass != ClassHandle::kNone) return call.graph.Class(klass);
  return call.builder.Load(
      {Cell::kLong, mirror, call.runtime.layout().mirror_class, kImmutable});
}

Result GetClass(Call& call) {
  Node* object = call.arguments[0];
  if (object->Has(kExactClass)) {
    return call.builder.Constant(call.runtime.MirrorOf(object->known_class));
  }
  Node* root =
      call.builder.Load({Cell::kLong, call.builder.ClassOf(object),
                         call.runtime.layout().klass.mirror, kImmutable});
  return call.builder.Load({Cell::kRef, root, 0, kImmutable | kNonNull});
}

Result IsInstance(Call& call) {
  return call.builder.BitOf({Condition::kInstanceOf, call.arguments[1],
                             ClassMirroredBy(call, call.arguments[0])});
}

Result IsAssignableFrom(Call& call) {
  const ClassHandle supertype = ConstantClass(call, call.arguments[0]);
  const ClassHandle klass = ConstantClass(call, call.arguments[1]);
  if (supertype == ClassHandle::kNone || klass == ClassHandle::kNone) {
    return std::nullopt;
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

Table ClassTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
