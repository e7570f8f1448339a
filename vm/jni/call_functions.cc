// JNI's calls of methods and constructors.

#include <cstdarg>
#include <type_traits>

#include "vm/classes/dispatch.h"
#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/jni/method_ids.h"
#include "vm/objects/call.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/reflection.h"

namespace tenon::vm::jni {
namespace {

// The arguments of a call, in either of the forms that JNI has for them.
class Arguments {
 public:
  explicit Arguments(const jvalue* values) : values_(values) {}
  explicit Arguments(va_list list) : is_list_(true) { va_copy(list_, list); }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() {
    if (is_list_) va_end(list_);
  }

  Slot Next(BasicType type) {
    const jvalue value = is_list_ ? NextInList(type) : *values_++;
    switch (type) {
      case BasicType::kBoolean:
        return Slot::Of(value.z != JNI_FALSE);
      case BasicType::kByte:
        return Slot::Of(value.b);
      case BasicType::kChar:
        return Slot::Of(value.c);
      case BasicType::kShort:
        return Slot::Of(value.s);
      case BasicType::kInt:
      case BasicType::kFloat:
        return Slot::Of(value.i);
      case BasicType::kReference:
        return Slot::Of(Resolve(value.l));
      default:
        return Slot::Of(value.j);
    }
  }

 private:
  // C has promoted whatever is narrower than an int or a double.
  jvalue NextInList(BasicType type) {
    switch (type) {
      case BasicType::kFloat:
        return {.f = static_cast<jfloat>(va_arg(list_, jdouble))};
      case BasicType::kDouble:
        return {.d = va_arg(list_, jdouble)};
      case BasicType::kLong:
        return {.j = va_arg(list_, jlong)};
      case BasicType::kReference:
        return {.l = va_arg(list_, jobject)};
      default:
        return {.i = va_arg(list_, jint)};
    }
  }

  bool is_list_ = false;
  const jvalue* values_ = nullptr;
  va_list list_;
};

enum class Dispatch : uint8_t { kVirtual, kNonvirtual };

Slot Invoke(Thread& thread, Dispatch dispatch, jobject receiver, jmethodID id,
            Arguments& arguments) {
  Method* method = MethodOf(id);
  Slot* next = thread.arguments.data();
  // Libraries mix up the families of calls, so the method itself decides.
  if (!method->is_static()) {
    const Ref object = Resolve(receiver);
    if (!object) return Throw(thread, Throwable::kNullPointerException);
    if (dispatch == Dispatch::kVirtual) {
      method = SelectMethod(object.klass(), method);
    }
    *next++ = Slot::Of(object);
  }
  for (const std::string_view parameter :
       classfile::Parameters(method->descriptor->view())) {
    const BasicType type = classfile::TypeOf(parameter);
    *next = arguments.Next(type);
    next += classfile::SlotCount(type);
  }
  return CallWithArguments(thread, method);
}

template <typename Result>
Result Invoke(JNIEnv* env, Dispatch dispatch, jobject receiver, jmethodID id,
              Arguments&& arguments) {
  const ThrowingScope vm(env);
  [[maybe_unused]] const Slot result =
      Invoke(vm.thread(), dispatch, receiver, id, arguments);
  if constexpr (std::is_same_v<Result, jobject>) {
    const BasicType type = MethodOf(id)->info->result_type;
    return type == BasicType::kReference ? vm.Give(result.As<Ref>()) : nullptr;
  } else if constexpr (!std::is_void_v<Result>) {
    return result.As<Result>();
  }
}

// Ends a va_list that was started.
class ListEnder {
 public:
  explicit ListEnder(va_list& list) : list_(list) {}
  ListEnder(const ListEnder&) = delete;
  ListEnder& operator=(const ListEnder&) = delete;
  ~ListEnder() { va_end(list_); }

 private:
  va_list& list_;
};

// Each kind of call comes in three forms. `Form` is va_list or const jvalue*;
// the variadic form is a function of its own.

template <typename Result, typename Form>
Result CallVirtual(JNIEnv* env, jobject receiver, jmethodID id, Form values) {
  return Invoke<Result>(env, Dispatch::kVirtual, receiver, id,
                        Arguments(values));
}

template <typename Result>
Result CallVirtualVariadic(JNIEnv* env, jobject receiver, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const ListEnder ender(list);
  return CallVirtual<Result>(env, receiver, id, list);
}

template <typename Result, typename Form>
Result CallNonvirtual(JNIEnv* env, jobject receiver, jclass /*klass*/,
                      jmethodID id, Form values) {
  return Invoke<Result>(env, Dispatch::kNonvirtual, receiver, id,
                        Arguments(values));
}

template <typename Result>
Result CallNonvirtualVariadic(JNIEnv* env, jobject receiver, jclass klass,
                              jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const ListEnder ender(list);
  return CallNonvirtual<Result>(env, receiver, klass, id, list);
}

// Whatever gave out the method's ID has initialised its class.
template <typename Result, typename Form>
Result CallStatic(JNIEnv* env, jclass /*klass*/, jmethodID id, Form values) {
  return Invoke<Result>(env, Dispatch::kNonvirtual, nullptr, id,
                        Arguments(values));
}

template <typename Result>
Result CallStaticVariadic(JNIEnv* env, jclass klass, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const ListEnder ender(list);
  return CallStatic<Result>(env, klass, id, list);
}

jobject AllocObject(JNIEnv* env, jclass klass) {
  const ThrowingScope vm(env);
  return vm.Give(AllocateInstance(vm.thread(), ResolveClass(klass)));
}

template <typename Form>
jobject NewObject(JNIEnv* env, jclass klass, jmethodID id, Form values) {
  const ThrowingScope vm(env);
  jobject object = vm.Give(AllocateInstance(vm.thread(), ResolveClass(klass)));
  if (object == nullptr) return nullptr;
  Arguments arguments(values);
  Invoke(vm.thread(), Dispatch::kNonvirtual, object, id, arguments);
  if (!vm.thread().has_exception()) return object;
  LocalReferences::Delete(object);
  return nullptr;
}

jobject NewObjectVariadic(JNIEnv* env, jclass klass, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const ListEnder ender(list);
  return NewObject(env, klass, id, list);
}

}  // namespace

void AddCallFunctions(FunctionTable& table) {
#define TENON_ADD(Name, type)                                  \
  table.Call##Name##Method = CallVirtualVariadic;              \
  table.Call##Name##MethodV = CallVirtual;                     \
  table.Call##Name##MethodA = CallVirtual;                     \
  table.CallNonvirtual##Name##Method = CallNonvirtualVariadic; \
  table.CallNonvirtual##Name##MethodV = CallNonvirtual;        \
  table.CallNonvirtual##Name##MethodA = CallNonvirtual;        \
  table.CallStatic##Name##Method = CallStaticVariadic;         \
  table.CallStatic##Name##MethodV = CallStatic;                \
  table.CallStatic##Name##MethodA = CallStatic;
  TENON_FOR_EACH_JNI_PRIMITIVE(TENON_ADD)
  TENON_ADD(Object, jobject)
  TENON_ADD(Void, void)
#undef TENON_ADD
  table.AllocObject = AllocObject;
  table.NewObject = NewObjectVariadic;
  table.NewObjectV = NewObject;
  table.NewObjectA = NewObject;
}

}  // namespace tenon::vm::jni
