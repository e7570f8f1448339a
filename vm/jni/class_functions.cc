// JNI's functions on classes and their members.

#include <string>
#include <string_view>

#include "classfile/names.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/core/frame.h"
#include "vm/core/symbols.h"
#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/jni/method_ids.h"
#include "vm/jni/native_call.h"
#include "vm/jni/native_prefixes.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/reflection/reflection.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::jni {
namespace {

constinit KnownClass native_libraries("jdk/internal/loader/NativeLibraries");
constinit KnownMethod class_that_loads_library(
    "jdk/internal/loader/NativeLibraries", "getFromClass",
    "()Ljava/lang/Class;");
constinit KnownField<Ref> system_loader("java/lang/ClassLoader", "scl");

// That of the native method's class; in JNI_OnLoad, that of the class that
// loads the library; with no Java caller, the system loader. Null if it throws.
Loader* ContextLoader(Thread& thread) {
  JavaFrame caller;
  if (!JavaFrames(thread).Next(caller)) {
    return LoaderOf(system_loader.GetStatic());
  }
  Class* holder = caller.method->holder;
  if (holder != native_libraries.IfLoaded()) return holder->loader;
  const Ref mirror = class_that_loads_library.Call<Ref>(thread);
  return mirror ? ClassOfMirror(mirror)->loader : nullptr;
}

Class* LoadInContext(Thread& thread, std::string_view name) {
  // Libraries rely on HotSpot's taking a class's descriptor for its name.
  if (name.starts_with('L') && classfile::IsFieldDescriptor(name)) {
    name = name.substr(1, name.size() - 2);
  }
  if (!classfile::IsClassName(name)) {
    return Throw(thread, Throwable::kNoClassDefFoundError, name);
  }
  // No other loader may define these, so there is no need to run one.
  if (name.starts_with("java/")) {
    Class* klass = FindLoadedClass(BootLoader(), name);
    if (klass != nullptr) return klass;
  }
  Loader* loader = ContextLoader(thread);
  return loader != nullptr ? LoadClass(thread, loader, name) : nullptr;
}

jclass FindClass(JNIEnv* env, const char* name) {
  const ThrowingScope vm(env);
  if (name == nullptr) {
    return Throw(vm.thread(), Throwable::kNoClassDefFoundError,
                 "No class name given");
  }
  Class* klass = LoadInContext(vm.thread(), name);
  if (klass == nullptr || !InitializeClass(vm.thread(), klass)) return nullptr;
  return vm.Give(klass);
}

jclass DefineClassFromBytes(JNIEnv* env, const char* name, jobject loader,
                            const jbyte* bytes, jsize length) {
  const ThrowingScope vm(env);
  const size_t size = bytes != nullptr && length > 0 ? length : 0;
  return vm.Give(DefineClass(
      vm.thread(), {.loader = LoaderOf(Resolve(loader)),
                    .name = name != nullptr ? name : "",
                    .bytes = {reinterpret_cast<const uint8_t*>(bytes), size},
                    .source = "JNI"}));
}

jclass GetSuperclass(JNIEnv* env, jclass klass) {
  const RunningScope vm(env);
  const Class* subclass = ResolveClass(klass);
  return subclass->is_interface() ? nullptr : vm.Give(subclass->super);
}

jboolean IsAssignableFrom(JNIEnv* env, jclass from, jclass to) {
  const RunningScope vm(env);
  const Class* subtype = ResolveClass(from);
  const Class* supertype = ResolveClass(to);
  return subtype == supertype || subtype->IsSubtypeOf(supertype);
}

jobject GetModule(JNIEnv* env, jclass klass) {
  const RunningScope vm(env);
  const Ref mirror = Resolve(klass);
  if (!mirror) {
    return Throw(vm.thread(), Throwable::kNullPointerException,
                 "class is null");
  }
  if (!known::klass.HasInstance(mirror)) {
    return Throw(vm.thread(), Throwable::kIllegalArgumentException,
                 "Invalid class");
  }
  return vm.Give(known::class_module.Get(mirror));
}

// Null if there is none. A text that was never interned names no member.
template <typename Member>
Member* Search(Member* (*find)(Class*, const Symbol*, const Symbol*),
               Class* klass, const char* name, const char* descriptor) {
  const auto name_symbol = Symbols().Find(name);
  const auto descriptor_symbol = Symbols().Find(descriptor);
  if (name_symbol == nullptr || descriptor_symbol == nullptr ||
      klass->is_primitive()) {
    return nullptr;
  }
  return find(klass, name_symbol, descriptor_symbol);
}

template <bool is_static>
jmethodID GetMethodId(JNIEnv* env, jclass mirror, const char* name,
                      const char* descriptor) {
  const ThrowingScope vm(env);
  Class* klass = ResolveClass(mirror);
  if (!InitializeClass(vm.thread(), klass)) return nullptr;
  if (name == nullptr) name = "<init>";
  Method* method = Search(FindMethod, klass, name, descriptor);
  const bool is_foreign_constructor =
      method != nullptr && *name == '<' && method->holder != klass;
  if (method == nullptr || method->is_static() != is_static ||
      is_foreign_constructor) {
    return ThrowFormatted(vm.thread(), Throwable::kNoSuchMethodError,
                          "%s%s.%s%s", is_static ? "static " : "",
                          klass->Descriptor().c_str(), name, descriptor);
  }
  return IdOf(method);
}

template <bool is_static>
jfieldID GetFieldId(JNIEnv* env, jclass mirror, const char* name,
                    const char* descriptor) {
  const ThrowingScope vm(env);
  Class* klass = ResolveClass(mirror);
  if (!InitializeClass(vm.thread(), klass)) return nullptr;
  // A field of the other kind hides nothing here.
  Field* field = nullptr;
  for (Class* from = klass; from != nullptr && field == nullptr;
       from = from->super) {
    field = Search(FindField, from, name, descriptor);
    if (field != nullptr && field->is_static() != is_static) field = nullptr;
  }
  if (field == nullptr) {
    return ThrowFormatted(vm.thread(), Throwable::kNoSuchFieldError, "%s.%s %s",
                          klass->ExternalName().c_str(), name, descriptor);
  }
  if (!InitializeClass(vm.thread(), field->holder)) return nullptr;
  return reinterpret_cast<jfieldID>(field);
}

template <typename Id, auto member_of>
Id FromReflected(JNIEnv* env, jobject reflected) {
  const ThrowingScope vm(env);
  auto* member = member_of(Resolve(reflected));
  if (member == nullptr || !InitializeClass(vm.thread(), member->holder)) {
    return nullptr;
  }
  if constexpr (std::is_same_v<Id, jmethodID>) {
    return IdOf(member);
  } else {
    return reinterpret_cast<Id>(member);
  }
}

jobject ToReflectedMethod(JNIEnv* env, jclass /*klass*/, jmethodID id,
                          jboolean /*is_static*/) {
  const ThrowingScope vm(env);
  return vm.Give(NewReflectedMethod(vm.thread(), MethodOf(id)));
}

jobject ToReflectedField(JNIEnv* env, jclass /*klass*/, jfieldID id,
                         jboolean /*is_static*/) {
  const ThrowingScope vm(env);
  return vm.Give(NewReflectedField(vm.thread(), reinterpret_cast<Field*>(id)));
}

jint RegisterNatives(JNIEnv* env, jclass mirror, const JNINativeMethod* entries,
                     jint count) {
  const ThrowingScope vm(env);
  Class* klass = ResolveClass(mirror);
  for (const JNINativeMethod& entry : std::span(entries, std::max(count, 0))) {
    Method* method = Search(FindMethod, klass, entry.name, entry.signature);
    if (method != nullptr && !method->Is(classfile::kAccNative)) {
      if (Method* wrapped = NativeWrappedBy(method)) method = wrapped;
    }
    if (method == nullptr || !method->Is(classfile::kAccNative)) {
      const std::string name =
          classfile::IsMethodDescriptor(entry.signature)
              ? classfile::ExternalMethodName(klass->name->view(), entry.name,
                                              entry.signature)
              : klass->ExternalName() + "." + entry.name + entry.signature;
      ThrowFormatted(vm.thread(), Throwable::kNoSuchMethodError,
                     "Method '%s' %s", name.c_str(),
                     method == nullptr ? "name or signature does not match"
                                       : "is not declared as native");
      return JNI_ERR;
    }
    SetJniFunction(method, entry.fnPtr);
  }
  return JNI_OK;
}

jint UnregisterNatives(JNIEnv* env, jclass klass) {
  const RunningScope vm(env);
  for (Method& method : ResolveClass(klass)->methods) {
    if (method.Is(classfile::kAccNative)) SetJniFunction(&method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void AddClassFunctions(FunctionTable& table) {
  table.FindClass = FindClass;
  table.DefineClass = DefineClassFromBytes;
  table.GetSuperclass = GetSuperclass;
  table.IsAssignableFrom = IsAssignableFrom;
  table.GetModule = GetModule;
  table.GetMethodID = GetMethodId<false>;
  table.GetStaticMethodID = GetMethodId<true>;
  table.GetFieldID = GetFieldId<false>;
  table.GetStaticFieldID = GetFieldId<true>;
  table.FromReflectedMethod = FromReflected<jmethodID, MethodOfReflected>;
  table.FromReflectedField = FromReflected<jfieldID, FieldOfReflected>;
  table.ToReflectedMethod = ToReflectedMethod;
  table.ToReflectedField = ToReflectedField;
  table.RegisterNatives = RegisterNatives;
  table.UnregisterNatives = UnregisterNatives;
}

}  // namespace tenon::vm::jni
