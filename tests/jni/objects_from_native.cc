// The native half of ObjectsFromNative.java.

#include <cinttypes>
#include <cstring>
#include <initializer_list>
#include <string>

#include "tests/jni/native_test.h"

namespace tenon::jni_test {
namespace {

constexpr const char* kBase = "ObjectsFromNative$Base";

// Calls a function that takes a va_list.
template <typename Call>
auto WithList(Call call, ...) {
  va_list list;
  va_start(list, call);
  const auto result = call(list);
  va_end(list);
  return result;
}

template <typename T>
jvalue ValueOf(T value) {
  jvalue result = {};
  std::memcpy(&result, static_cast<const void*>(&value),
              sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return result;
}

template <typename... T>
void SayNumbers(JNIEnv* env, const char* label, T... numbers) {
  std::string line = label;
  ((line += " " + std::to_string(numbers)), ...);
  Say(env, "%s", line.c_str());
}

// Gives `report` the results of all nine ways to call a method that returns its
// argument.
#define TENON_ECHO(Name, descriptor, value, report)                            \
  {                                                                            \
    const char* type = "(" descriptor ")" descriptor;                          \
    jmethodID echo = env->GetMethodID(base, "echo", type);                     \
    jmethodID shared = env->GetStaticMethodID(base, "echoStatic", type);       \
    const jvalue array = ValueOf(value);                                       \
    report(env, #Name " calls", env->Call##Name##Method(derived, echo, value), \
           env->Call##Name##MethodA(derived, echo, &array),                    \
           WithList(                                                           \
               [=](va_list list) {                                             \
                 return env->Call##Name##MethodV(derived, echo, list);         \
               },                                                              \
               value),                                                         \
           env->CallNonvirtual##Name##Method(derived, base, echo, value),      \
           env->CallNonvirtual##Name##MethodA(derived, base, echo, &array),    \
           WithList(                                                           \
               [=](va_list list) {                                             \
                 return env->CallNonvirtual##Name##MethodV(derived, base,      \
                                                           echo, list);        \
               },                                                              \
               value),                                                         \
           env->CallStatic##Name##Method(base, shared, value),                 \
           env->CallStatic##Name##MethodA(base, shared, &array),               \
           WithList(                                                           \
               [=](va_list list) {                                             \
                 return env->CallStatic##Name##MethodV(base, shared, list);    \
               },                                                              \
               value));                                                        \
  }

#define TENON_EXERCISE(Name, T, descriptor, constant)                       \
  {                                                                         \
    using Element = T;                                                      \
    const Element value = constant;                                         \
    TENON_ECHO(Name, descriptor, value, SayNumbers)                         \
    jfieldID field = env->GetFieldID(base, "field" descriptor, descriptor); \
    jfieldID shared =                                                       \
        env->GetStaticFieldID(base, "static" descriptor, descriptor);       \
    env->Set##Name##Field(derived, field, value);                           \
    env->SetStatic##Name##Field(base, shared, value);                       \
    SayNumbers(env, #Name " fields", env->Get##Name##Field(derived, field), \
               env->GetStatic##Name##Field(base, shared));                  \
    auto* array = env->New##Name##Array(4);                                 \
    env->Set##Name##ArrayRegion(array, 0, 1, &value);                       \
    Element* elements = env->Get##Name##ArrayElements(array, nullptr);      \
    elements[1] = elements[0];                                              \
    env->Release##Name##ArrayElements(array, elements, JNI_COMMIT);         \
    elements[2] = value;                                                    \
    env->Release##Name##ArrayElements(array, elements, JNI_ABORT);          \
    elements = env->Get##Name##ArrayElements(array, nullptr);               \
    elements[3] = value;                                                    \
    env->Release##Name##ArrayElements(array, elements, 0);                  \
    Element region[3];                                                      \
    env->Get##Name##ArrayRegion(array, 1, 3, region);                       \
    SayNumbers(env, #Name " array", env->GetArrayLength(array), region[0],  \
               region[1], region[2]);                                       \
    env->Get##Name##ArrayRegion(array, 2, 3, region);                       \
    Say(env, "region past the end");                                        \
    env->Set##Name##ArrayRegion(array, 1, INT32_MAX, region);               \
    Say(env, "huge region");                                                \
    Say(env, "negative size %d", env->New##Name##Array(-1) == nullptr);     \
  }

template <typename... T>
void SayObjects(JNIEnv* env, const char* label, T... objects) {
  Say(env, "%s", label);
  (PrintObject(env, objects), ...);
}

void CallVoidWithList(JNIEnv* env, jobject derived, jclass base, jmethodID own,
                      jmethodID shared, ...) {
  for (int form = 0; form < 3; ++form) {
    va_list list;
    va_start(list, shared);
    if (form == 0) env->CallVoidMethodV(derived, own, list);
    if (form == 1) env->CallNonvirtualVoidMethodV(derived, base, own, list);
    if (form == 2) env->CallStaticVoidMethodV(base, shared, list);
    va_end(list);
  }
}

void Construct(JNIEnv* env, jclass base) {
  jmethodID constructor =
      env->GetMethodID(base, "<init>", "(JFLjava/lang/String;)V");
  jstring text = env->NewStringUTF("text");
  const jvalue values[] = {{.j = 2}, {.f = 2.5F}, {.l = text}};
  env->NewObject(base, constructor, jlong{1}, 1.5F, text);
  env->NewObjectA(base, constructor, values);
  WithList(
      [=](va_list list) { return env->NewObjectV(base, constructor, list); },
      jlong{3}, 3.5F, text);
  Say(env, "failed constructor %d",
      env->NewObject(base, constructor, jlong{1}, 1.5F, nullptr) == nullptr);
  Say(env, "allocated %d", env->IsInstanceOf(env->AllocObject(base), base));
  for (const char* name :
       {"java/lang/Number", "java/lang/Runnable", "[I", "java/lang/Class"}) {
    Say(env, "allocating %s %d", name,
        env->AllocObject(env->FindClass(name)) == nullptr);
  }
}

}  // namespace

TENON_NATIVE void Java_ObjectsFromNative_primitives(JNIEnv* env, jclass,
                                                    jobject derived) {
  jclass base = env->FindClass(kBase);
  TENON_EXERCISE(Boolean, jboolean, "Z", JNI_TRUE)
  TENON_EXERCISE(Byte, jbyte, "B", -128)
  TENON_EXERCISE(Char, jchar, "C", 0xfffe)
  TENON_EXERCISE(Short, jshort, "S", -32768)
  TENON_EXERCISE(Int, jint, "I", INT32_MIN)
  TENON_EXERCISE(Long, jlong, "J", INT64_MIN + 5)
  TENON_EXERCISE(Float, jfloat, "F", -1.25F)
  TENON_EXERCISE(Double, jdouble, "D", 0.1)
}

TENON_NATIVE void Java_ObjectsFromNative_calls(JNIEnv* env, jclass,
                                               jobject derived) {
  jclass base = env->FindClass(kBase);
  jobject text = env->NewStringUTF("text");
  TENON_ECHO(Object, "Ljava/lang/Object;", text, SayObjects)

  jfieldID field = env->GetFieldID(env->GetObjectClass(derived), "object",
                                   "Ljava/lang/Object;");
  jfieldID shared_field =
      env->GetStaticFieldID(base, "staticObject", "Ljava/lang/Object;");
  env->SetObjectField(derived, field, env->NewStringUTF("in an instance"));
  env->SetStaticObjectField(base, shared_field,
                            env->NewStringUTF("in a class"));
  CollectGarbage(env);
  SayObjects(env, "fields", env->GetObjectField(derived, field),
             env->GetStaticObjectField(base, shared_field));

  jmethodID own = env->GetMethodID(base, "announce", "(I)V");
  jmethodID shared = env->GetStaticMethodID(base, "announceStatic", "(I)V");
  const jvalue two = {.i = 2};
  env->CallVoidMethod(derived, own, 1);
  env->CallNonvirtualVoidMethod(derived, base, own, 1);
  env->CallStaticVoidMethod(base, shared, 1);
  env->CallVoidMethodA(derived, own, &two);
  env->CallNonvirtualVoidMethodA(derived, base, own, &two);
  env->CallStaticVoidMethodA(base, shared, &two);
  CallVoidWithList(env, derived, base, own, shared, 3);
  env->CallStaticVoidMethod(
      base,
      env->GetStaticMethodID(base, "many", "(BJFLjava/lang/Object;DCSZI)V"), -1,
      jlong{1} << 40, 3.5F, text, 5.5, 'f', -7, JNI_TRUE, 9);
  env->CallVoidMethod(nullptr, own, 1);
  Say(env, "null receiver");

  constexpr const char* kGivesString = "()Ljava/lang/String;";
  jclass greeter = env->FindClass("ObjectsFromNative$Greeter");
  SayObjects(
      env, "selection",
      env->CallObjectMethod(derived,
                            env->GetMethodID(base, "secret", kGivesString)),
      env->CallObjectMethod(derived,
                            env->GetMethodID(base, "greet", kGivesString)),
      env->CallObjectMethod(derived,
                            env->GetMethodID(greeter, "greet", kGivesString)),
      env->CallObjectMethod(
          text, env->GetMethodID(env->FindClass("java/lang/CharSequence"),
                                 "toString", kGivesString)),
      env->GetStaticObjectField(
          base, env->GetStaticFieldID(base, "CONSTANT", "Ljava/lang/String;")));
  jclass number = env->FindClass("java/lang/Number");
  env->CallNonvirtualIntMethod(
      env->AllocObject(env->FindClass("java/lang/Integer")), number,
      env->GetMethodID(number, "intValue", "()I"));
  Say(env, "abstract");
  Construct(env, base);
}

TENON_NATIVE void Java_ObjectsFromNative_classes(JNIEnv* env, jclass self) {
  for (const char* name :
       {"ObjectsFromNative$Lazy", "ObjectsFromNative$Broken",
        "ObjectsFromNative$Broken", "[[Ljava/lang/String;", "java/sql/Date",
        "java/lang/Runnable", "java/lang/Object", "java.lang.String", "Absent",
        "[LAbsent;", "[", ""}) {
    jclass klass = env->FindClass(name);
    Say(env, "finding %s", name);
    if (klass != nullptr) {
      SayObjects(env, "with superclass", klass, env->GetSuperclass(klass));
    }
  }
  jclass base = env->FindClass(kBase);
  jclass derived = env->FindClass("ObjectsFromNative$Derived");
  jclass integer = env->FindClass("java/lang/Integer");
  auto* primitive = static_cast<jclass>(env->GetStaticObjectField(
      integer, env->GetStaticFieldID(integer, "TYPE", "Ljava/lang/Class;")));
  SayNumbers(
      env, "subtypes", env->IsAssignableFrom(derived, base),
      env->IsAssignableFrom(base, derived),
      env->IsAssignableFrom(primitive, primitive),
      env->IsAssignableFrom(primitive, env->FindClass("java/lang/Object")),
      env->GetSuperclass(primitive) == nullptr,
      env->IsInstanceOf(nullptr, base), env->IsInstanceOf(self, base));
  PrintObject(env, env->GetModule(primitive));
  Say(env, "module of null %d", env->GetModule(nullptr) == nullptr);

  Say(env, "no such method %d",
      env->GetMethodID(base, "never seen", "()V") == nullptr);
  Say(env, "static as instance %d",
      env->GetMethodID(base, "echoStatic", "(I)I") == nullptr);
  Say(env, "instance as static %d",
      env->GetStaticMethodID(base, "echo", "(I)I") == nullptr);
  Say(env, "inherited constructor %d",
      env->GetMethodID(derived, "<init>", "(JFLjava/lang/String;)V") ==
          nullptr);
  Say(env, "method of an array %d",
      env->GetMethodID(env->FindClass("[I"), "hashCode", "()I") == nullptr);
  Say(env, "wrong field type %d",
      env->GetFieldID(base, "fieldI", "J") == nullptr);
  Say(env, "static field as instance %d",
      env->GetFieldID(derived, "staticI", "I") == nullptr);
  Say(env, "instance field as static %d",
      env->GetStaticFieldID(derived, "fieldI", "I") == nullptr);
}

TENON_NATIVE void Java_ObjectsFromNative_reflection(JNIEnv* env, jclass,
                                                    jobject method,
                                                    jobject field) {
  jclass base = env->FindClass(kBase);
  env->CallStaticVoidMethod(
      base, env->FromReflectedMethod(method),
      env->GetStaticIntField(base, env->FromReflectedField(field)));
  SayObjects(
      env, "reflected",
      env->ToReflectedMethod(base, env->FromReflectedMethod(method), JNI_TRUE),
      env->ToReflectedMethod(base, env->GetMethodID(base, "<init>", "()V"),
                             JNI_FALSE),
      env->ToReflectedField(base, env->GetFieldID(base, "fieldJ", "J"),
                            JNI_FALSE));
}

TENON_NATIVE void Java_ObjectsFromNative_objectArrays(JNIEnv* env,
                                                      jclass self) {
  jclass string = env->FindClass("java/lang/String");
  jobjectArray array = env->NewObjectArray(3, string, env->NewStringUTF("all"));
  env->SetObjectArrayElement(array, 1, nullptr);
  env->SetObjectArrayElement(array, 2, env->NewStringUTF("last"));
  SayObjects(env, "array", array, env->GetObjectClass(array),
             env->GetObjectArrayElement(array, 2));
  env->SetObjectArrayElement(array, 0, self);
  Say(env, "wrong type");
  env->SetObjectArrayElement(array, 3, nullptr);
  Say(env, "past the end");
  Say(env, "before the start %d",
      env->GetObjectArrayElement(array, -1) == nullptr);
  Say(env, "negative size %d",
      env->NewObjectArray(-1, string, nullptr) == nullptr);
}

TENON_NATIVE void Java_ObjectsFromNative_strings(JNIEnv* env, jclass,
                                                 jstring text) {
  jmethodID equals = env->GetMethodID(env->GetObjectClass(text), "equals",
                                      "(Ljava/lang/Object;)Z");
  const auto is_same = [=](jstring copy) {
    return env->CallBooleanMethod(text, equals, copy);
  };
  const jsize length = env->GetStringLength(text);
  const char* utf = env->GetStringUTFChars(text, nullptr);
  const jchar* chars = env->GetStringChars(text, nullptr);
  jchar region[16];
  env->GetStringRegion(text, 0, length, region);
  char utf_region[64];
  env->GetStringUTFRegion(text, 0, length, utf_region);
  const jchar* critical = env->GetStringCritical(text, nullptr);
  const int difference = std::memcmp(critical, chars, length * sizeof(jchar));
  env->ReleaseStringCritical(text, critical);
  SayNumbers(env, "string", length, env->GetStringUTFLength(text),
             env->GetStringUTFLengthAsLong(text), std::strlen(utf),
             is_same(env->NewStringUTF(utf)),
             is_same(env->NewString(chars, length)),
             is_same(env->NewString(region, length)),
             is_same(env->NewStringUTF(utf_region)), difference);
  env->ReleaseStringChars(text, chars);
  env->ReleaseStringUTFChars(text, utf);
  env->GetStringRegion(text, 1, length, region);
  Say(env, "region past the end");
  env->GetStringUTFRegion(text, 0, -1, utf_region);
  Say(env, "negative region");
}

TENON_NATIVE void Java_ObjectsFromNative_exceptions(JNIEnv* env, jclass) {
  jclass state = env->FindClass("java/lang/IllegalStateException");
  const jboolean before = env->ExceptionCheck();
  const jint status = env->ThrowNew(state, "message");
  const jboolean during = env->ExceptionCheck();
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionDescribe();
  SayNumbers(env, "pending", before, status, during, env->ExceptionCheck());
  PrintObject(env, thrown);
  env->ThrowNew(state, nullptr);
  Say(env, "no message");
  env->Throw(thrown);
  CollectGarbage(env);
  Say(env, "survives other calls");
}

TENON_NATIVE void Java_ObjectsFromNative_rethrow(JNIEnv* env, jclass,
                                                 jthrowable thrown) {
  env->Throw(thrown);
}

TENON_NATIVE jobject Java_ObjectsFromNative_newBuffer(JNIEnv* env, jclass,
                                                      jlong capacity) {
  static char memory[] = "abcdefgh";
  return env->NewDirectByteBuffer(memory, capacity);
}

TENON_NATIVE void Java_ObjectsFromNative_describeBuffer(JNIEnv* env, jclass,
                                                        jobject buffer) {
  const auto* text =
      static_cast<const char*>(env->GetDirectBufferAddress(buffer));
  Say(env, "buffer %s %" PRId64, text != nullptr ? text : "none",
      env->GetDirectBufferCapacity(buffer));
}

TENON_NATIVE jclass Java_ObjectsFromNative_define(JNIEnv* env, jclass,
                                                  jstring name, jobject loader,
                                                  jbyteArray array) {
  const char* text =
      name != nullptr ? env->GetStringUTFChars(name, nullptr) : nullptr;
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  jclass klass =
      env->DefineClass(text, loader, bytes, env->GetArrayLength(array));
  env->ReleaseByteArrayElements(array, bytes, JNI_ABORT);
  if (name != nullptr) env->ReleaseStringUTFChars(name, text);
  return klass;
}

// Only a collector that pins allows this.
TENON_NATIVE void Java_ObjectsFromNative_fillWhileCollecting(JNIEnv* env,
                                                             jclass,
                                                             jintArray array) {
  const jsize length = env->GetArrayLength(array);
  auto* elements =
      static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  env->ReleasePrimitiveArrayCritical(
      array, env->GetPrimitiveArrayCritical(array, nullptr), 0);
  CollectGarbage(env);
  for (jsize i = 0; i < length; ++i) elements[i] = i * i;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

}  // namespace tenon::jni_test
