// The table of checked functions. Each is made from the plain one's type.

#include "vm/jni/checks.h"

#include <array>
#include <cstdarg>
#include <type_traits>

#include "vm/jni/checked_call.h"

namespace tenon::vm::jni {
namespace {

using enum Rule::Trait;
using Kind = Argument::Kind;
// What a parameter of type va_list is.
using List = std::decay_t<va_list>;

constinit FunctionTable plain = {};

template <typename T>
constexpr Kind KindOfParameter() {
  using std::is_same_v;
  if (is_same_v<T, jobject>) return Kind::kObject;
  if (is_same_v<T, jclass>) return Kind::kClass;
  if (is_same_v<T, jstring>) return Kind::kString;
  if (is_same_v<T, jthrowable>) return Kind::kThrowable;
  if (std::is_convertible_v<T, jarray>) return Kind::kArray;
  if (is_same_v<T, jfieldID>) return Kind::kField;
  if (is_same_v<T, jmethodID>) return Kind::kMethod;
  if (is_same_v<T, const jvalue*>) return Kind::kValues;
  return is_same_v<T, List> ? Kind::kList : Kind::kOther;
}

template <typename T>
Argument Describe(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return {KindOfParameter<T>(), reinterpret_cast<uintptr_t>(value)};
  } else {
    return {Kind::kOther,
            std::is_integral_v<T> ? static_cast<uintptr_t>(value) : 0};
  }
}

// Functions of one type share this.
template <typename Result, typename... Parameters>
[[gnu::noinline]] Result CallChecked(JNIEnv* env, Parameters... values,
                                     Result (*function)(JNIEnv*, Parameters...),
                                     const Rule& rule) {
  const std::array<Argument, sizeof...(values)> arguments = {
      Describe(values)...};
  CheckBefore(env, rule, arguments);
  if constexpr (std::is_void_v<Result>) {
    function(env, values...);
    CheckAfter(env, rule, arguments, 0);
  } else if constexpr (std::is_pointer_v<Result>) {
    return reinterpret_cast<Result>(
        CheckAfter(env, rule, arguments,
                   reinterpret_cast<uintptr_t>(function(env, values...))));
  } else {
    const Result result = function(env, values...);
    CheckAfter(env, rule, arguments, 0);
    return result;
  }
}

template <auto member>
constinit Rule rule_of = {};

template <auto member, typename Result, typename... Parameters>
Result Checked(JNIEnv* env, Parameters... values) {
  return CallChecked<Result, Parameters...>(env, values..., plain.*member,
                                            rule_of<member>);
}

// A variadic function is its twin that takes a va_list.
template <auto twin, typename Result, typename... Leading>
struct Variadic {
  // NOLINTNEXTLINE(cert-dcl50-cpp): JNI declares it so.
  static Result Call(JNIEnv* env, Leading... leading, jmethodID method, ...) {
    struct Started {
      ~Started() { va_end(list); }
      va_list list;
    } started;
    va_start(started.list, method);
    return Checked<twin, Result, Leading..., jmethodID, List>(
        env, leading..., method, started.list);
  }
};

}  // namespace

#define TENON_CHECKED(name, ...)              \
  table.name = Checked<&FunctionTable::name>; \
  rule_of<&FunctionTable::name> = {#name, __VA_ARGS__};

// The rest are the result's type, and those of the parameters before the
// method.
#define TENON_CHECKED_CALL(name, traits, ...)         \
  TENON_CHECKED(name##A, traits)                      \
  table.name##V = Checked<&FunctionTable::name##V>;   \
  rule_of<&FunctionTable::name##V> = {#name, traits}; \
  table.name = Variadic<&FunctionTable::name##V, __VA_ARGS__>::Call;

#define TENON_CHECKED_CALLS(Name, type)                                      \
  TENON_CHECKED_CALL(Call##Name##Method, kCallsMethod | kNeedsObject, type,  \
                     jobject)                                                \
  TENON_CHECKED_CALL(CallNonvirtual##Name##Method,                           \
                     kCallsMethod | kNeedsObject, type, jobject, jclass)     \
  TENON_CHECKED_CALL(CallStatic##Name##Method, kCallsMethod | kStatic, type, \
                     jclass)

#define TENON_CHECKED_FIELDS(Name, basic_type)               \
  TENON_CHECKED(Get##Name##Field, kNeedsObject, basic_type)  \
  TENON_CHECKED(Set##Name##Field, kNeedsObject, basic_type)  \
  TENON_CHECKED(GetStatic##Name##Field, kStatic, basic_type) \
  TENON_CHECKED(SetStatic##Name##Field, kStatic, basic_type)

#define TENON_CHECKED_PRIMITIVE(Name, type)                               \
  TENON_CHECKED_CALLS(Name, type)                                         \
  TENON_CHECKED_FIELDS(Name, BasicType::k##Name)                          \
  TENON_CHECKED(New##Name##Array)                                         \
  TENON_CHECKED(Get##Name##ArrayRegion, kNone, BasicType::k##Name)        \
  TENON_CHECKED(Set##Name##ArrayRegion, kNone, BasicType::k##Name)        \
  TENON_CHECKED(Get##Name##ArrayElements, kLendsCopy, BasicType::k##Name) \
  TENON_CHECKED(Release##Name##ArrayElements,                             \
                kTakesCopyBack | kAllowsException, BasicType::k##Name)

void AddChecks(FunctionTable& table) {
  plain = table;
  TENON_FOR_EACH_JNI_PRIMITIVE(TENON_CHECKED_PRIMITIVE)
  TENON_CHECKED_CALLS(Object, jobject)
  TENON_CHECKED_CALLS(Void, void)
  TENON_CHECKED_CALL(NewObject, kNone, jobject, jclass)
  TENON_CHECKED_FIELDS(Object, BasicType::kReference)

  TENON_CHECKED(GetVersion)
  TENON_CHECKED(GetJavaVM)
  TENON_CHECKED(DefineClass)
  TENON_CHECKED(FindClass)
  TENON_CHECKED(GetSuperclass)
  TENON_CHECKED(IsAssignableFrom)
  TENON_CHECKED(GetModule, kTakesAnyClass)
  TENON_CHECKED(GetMethodID)
  TENON_CHECKED(GetStaticMethodID)
  TENON_CHECKED(GetFieldID)
  TENON_CHECKED(GetStaticFieldID)
  TENON_CHECKED(FromReflectedMethod, kNeedsObject)
  TENON_CHECKED(FromReflectedField, kNeedsObject)
  TENON_CHECKED(ToReflectedMethod)
  TENON_CHECKED(ToReflectedField)
  TENON_CHECKED(RegisterNatives)
  TENON_CHECKED(UnregisterNatives)

  TENON_CHECKED(Throw)
  TENON_CHECKED(ThrowNew, kThrowsClass)
  TENON_CHECKED(ExceptionOccurred, kAllowsException | kLooksForException)
  TENON_CHECKED(ExceptionCheck, kAllowsException | kLooksForException)
  TENON_CHECKED(ExceptionClear, kAllowsException | kLooksForException)
  TENON_CHECKED(ExceptionDescribe, kAllowsException | kLooksForException)

  TENON_CHECKED(PushLocalFrame, kAllowsException)
  TENON_CHECKED(PopLocalFrame, kAllowsException)
  TENON_CHECKED(EnsureLocalCapacity)
  TENON_CHECKED(NewLocalRef)
  TENON_CHECKED(NewGlobalRef)
  TENON_CHECKED(NewWeakGlobalRef)
  TENON_CHECKED(DeleteLocalRef, kAllowsException | kDeletesLocal)
  TENON_CHECKED(DeleteGlobalRef, kAllowsException | kDeletesGlobal)
  TENON_CHECKED(DeleteWeakGlobalRef, kAllowsException | kDeletesWeak)
  TENON_CHECKED(GetObjectRefType, kTakesAnyReference)
  TENON_CHECKED(IsSameObject, kAllowsException)

  TENON_CHECKED(AllocObject)
  TENON_CHECKED(GetObjectClass, kNeedsObject)
  TENON_CHECKED(IsInstanceOf)
  TENON_CHECKED(IsVirtualThread)
  TENON_CHECKED(MonitorEnter)
  TENON_CHECKED(MonitorExit, kAllowsException)

  TENON_CHECKED(NewString)
  TENON_CHECKED(NewStringUTF)
  TENON_CHECKED(GetStringLength)
  TENON_CHECKED(GetStringUTFLength)
  TENON_CHECKED(GetStringUTFLengthAsLong)
  TENON_CHECKED(GetStringRegion)
  TENON_CHECKED(GetStringUTFRegion)
  TENON_CHECKED(GetStringChars, kLendsCopy, BasicType::kChar)
  TENON_CHECKED(ReleaseStringChars, kTakesCopyBack | kAllowsException,
                BasicType::kChar)
  TENON_CHECKED(GetStringUTFChars, kLendsCopy, BasicType::kByte)
  TENON_CHECKED(ReleaseStringUTFChars, kTakesCopyBack | kAllowsException,
                BasicType::kByte)
  TENON_CHECKED(GetStringCritical, kEntersCritical | kLendsCopy)
  TENON_CHECKED(ReleaseStringCritical,
                kLeavesCritical | kTakesCopyBack | kAllowsException)

  TENON_CHECKED(GetArrayLength)
  TENON_CHECKED(NewObjectArray)
  TENON_CHECKED(GetObjectArrayElement, kNone, BasicType::kReference)
  TENON_CHECKED(SetObjectArrayElement, kNone, BasicType::kReference)
  TENON_CHECKED(GetPrimitiveArrayCritical, kEntersCritical)
  TENON_CHECKED(ReleasePrimitiveArrayCritical,
                kLeavesCritical | kAllowsException)
  TENON_CHECKED(NewDirectByteBuffer)
  TENON_CHECKED(GetDirectBufferAddress)
  TENON_CHECKED(GetDirectBufferCapacity)
}

}  // namespace tenon::vm::jni
