// The rest of a reflected member's attributes, and the calls that reflection
// makes without method handles: early in boot, and to native methods.

#include <optional>

#include "vm/classes/access.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/core/frame.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/call.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/stack_trace.h"
#include "vm/reflection/reflection.h"
#include "vm/reflection/widening.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

constinit KnownClass parameter_class("java/lang/reflect/Parameter");
constinit KnownMethod new_parameter(
    "java/lang/reflect/Parameter", "<init>",
    "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V");
constinit KnownMethod new_invocation_target_exception(
    "java/lang/reflect/InvocationTargetException", "<init>",
    "(Ljava/lang/Throwable;)V");

Ref GetFieldTypeAnnotations(Thread& thread, Ref self) {
  return NewAttributeBytes(
      thread, FieldOfReflected(self)->info->reflection().type_annotations);
}

Ref GetMethodTypeAnnotations(Thread& thread, Ref self) {
  return NewAttributeBytes(
      thread, MethodOfReflected(self)->info->reflection().type_annotations);
}

Ref GetParameters(Thread& thread, Handle self) {
  const Method* method = MethodOfReflected(*self);
  const classfile::ConstantPool& pool = method->holder->pool();
  const auto parameters = method->info->reflection().parameters;
  if (!parameters.present()) return nullptr;
  return NewFilledArray(
      thread, parameter_class, parameters.size(), [&](size_t i) -> Ref {
        const auto [name_index, flags] = parameters[i];
        if (name_index != 0 &&
            pool.TagAt(name_index) != classfile::Tag::kUtf8) {
          return Throw(thread, Throwable::kIllegalArgumentException,
                       name_index < pool.size()
                           ? "Wrong type at constant pool index"
                           : "Constant pool index out of bounds");
        }
        const Local name(thread,
                         InternUtf8At(thread, method->holder, name_index));
        if (thread.has_exception()) return nullptr;
        return new_parameter.New(thread, name, int32_t{flags}, self,
                                 static_cast<int32_t>(i));
      });
}

std::optional<Slot> ConvertArgument(Thread& thread, Ref argument, Class* type) {
  if (!type->is_primitive()) {
    if (!argument || argument.klass()->IsSubtypeOf(type)) {
      return Slot::Of(argument);
    }
    Throw(thread, Throwable::kIllegalArgumentException,
          "argument type mismatch");
    return std::nullopt;
  }
  if (!argument) {
    Throw(thread, Throwable::kIllegalArgumentException);
    return std::nullopt;
  }
  const BasicType boxed = BoxedType(argument);
  return Widen(thread,
               boxed == BasicType::kReference ? Slot() : Unbox(argument), boxed,
               type->type);
}

// Reaches a safepoint only by throwing.
bool PassArguments(Thread& thread, Ref receiver, Ref types, Ref arguments) {
  const int32_t count = arguments ? arguments.length() : 0;
  if (count != types.length()) {
    return ThrowFormatted(thread, Throwable::kIllegalArgumentException,
                          "wrong number of arguments: %d expected: %d", count,
                          types.length());
  }
  Slot* next = thread.arguments.data();
  if (receiver) *next++ = Slot::Of(receiver);
  for (int32_t i = 0; i < count; ++i) {
    Class* type = ClassOfMirror(ElementAt(types, i));
    const std::optional<Slot> value =
        ConvertArgument(thread, ElementAt(arguments, i), type);
    if (!value) return false;
    *next = *value;
    next += classfile::SlotCount(type->type);
  }
  return true;
}

// `receiver` is null for a static method. The result is boxed.
Ref CallReflectively(Thread& thread, Method* target, Ref executable,
                     Ref receiver, Ref arguments) {
  if (!PassArguments(thread, receiver, ParameterTypesOfReflected(executable),
                     arguments)) {
    return nullptr;
  }
  const Slot result = CallWithArguments(thread, target);
  if (!thread.has_exception()) {
    return Box(thread, target->info->result_type, result);
  }
  const Local cause(thread, thread.TakeException());
  if (const Ref wrapper = new_invocation_target_exception.New(thread, cause)) {
    thread.exception = wrapper;
  }
  return nullptr;
}

Ref Invoke(Thread& thread, Handle executable, Handle receiver,
           Handle arguments) {
  Method* method = MethodOfReflected(*executable);
  if (!InitializeClass(thread, method->holder)) return nullptr;
  if (method->is_static()) {
    return CallReflectively(thread, method, *executable, nullptr, *arguments);
  }
  if (!receiver) return Throw(thread, Throwable::kNullPointerException);
  if (!receiver->klass()->IsSubtypeOf(method->holder)) {
    return Throw(thread, Throwable::kIllegalArgumentException,
                 "object is not an instance of declaring class");
  }
  return CallReflectively(thread, SelectMethod(receiver->klass(), method),
                          *executable, *receiver, *arguments);
}

Ref Construct(Thread& thread, Handle executable, Handle arguments) {
  Method* constructor = MethodOfReflected(*executable);
  const Local object(thread, AllocateInstance(thread, constructor->holder));
  if (!object) return nullptr;
  CallReflectively(thread, constructor, *executable, *object, *arguments);
  return thread.has_exception() ? nullptr : *object;
}

Class* GetCallerClass(Thread& thread) {
  JavaFrames frames(thread);
  JavaFrame frame;
  frames.Next(frame);  // This native.
  if (!frames.Next(frame)) return nullptr;
  if (!frame.method->Has(VmAnnotation::kCallerSensitive)) {
    return Throw(thread, Throwable::kInternalError,
                 "CallerSensitive annotation expected at frame 1");
  }
  while (frames.Next(frame)) {
    if (!IsCallForwarder(frame.method)) return frame.method->holder;
  }
  return nullptr;
}

constexpr NativeEntry kField[] = {
    {"getTypeAnnotationBytes0", kNative<GetFieldTypeAnnotations>},
};
constexpr NativeEntry kExecutable[] = {
    {"getTypeAnnotationBytes0", kNative<GetMethodTypeAnnotations>},
    {"getParameters0", kNative<GetParameters>},
};
constexpr NativeEntry kMethodAccessor[] = {{"invoke0", kNative<Invoke>}};
constexpr NativeEntry kConstructorAccessor[] = {
    {"newInstance0", kNative<Construct>},
};
constexpr NativeEntry kReflection[] = {
    {"getCallerClass", kNative<GetCallerClass>},
    {"getClassAccessFlags", kNative<ClassFileFlagsOf>},
    {"areNestMates", kNative<AreNestmates>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/reflect/Field", kField},
    {"java/lang/reflect/Executable", kExecutable},
    {"jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
     kMethodAccessor},
    {"jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
     kConstructorAccessor},
    {"jdk/internal/reflect/Reflection", kReflection},
};

}  // namespace

std::span<const NativeClass> ReflectionNatives() { return kClasses; }

}  // namespace tenon::vm
