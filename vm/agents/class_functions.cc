// The functions of JVMTI that concern classes and their loaders.

#include <algorithm>
#include <cstdlib>
#include <span>
#include <vector>

#include "classfile/boot_class_path.h"
#include "classfile/jar_file.h"
#include "modules/module_entry.h"
#include "vm/agents/environment.h"
#include "vm/agents/redefinition.h"
#include "vm/agents/transformation.h"
#include "vm/classes/boot_path.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/core/class_table.h"
#include "vm/core/symbols.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/text.h"

namespace tenon::vm::agents {
namespace {

using jni::ThrowingScope;

constinit KnownMethod system_loader("java/lang/ClassLoader",
                                    "getSystemClassLoader",
                                    "()Ljava/lang/ClassLoader;");

// Makes a function of JVMTI from one that needs the VM. JVMTI never throws.
template <auto function, typename... Arguments>
jvmtiError InLiveVm(jvmtiEnv* env, Arguments... arguments) {
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  Thread* thread = Thread::Current();
  if (thread == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  const ThrowingScope vm(*thread);
  const jvmtiError error = function(Environment::Of(env), vm, arguments...);
  thread->TakeException();
  return error;
}

// Null if it is no Class.
Class* ClassIn(jobject reference) {
  const Ref mirror = jni::Resolve(reference);
  return known::klass.HasInstance(mirror) ? ClassOfMirror(mirror) : nullptr;
}

jvmtiError GiveClasses(const std::vector<jclass>& classes, jint* count,
                       jclass** result) {
  *count = static_cast<jint>(classes.size());
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
  *result = static_cast<jclass*>(std::calloc(classes.size(), sizeof(jclass)));
  if (*result == nullptr) return JVMTI_ERROR_OUT_OF_MEMORY;
  std::ranges::copy(classes, *result);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetLoadedClasses(Environment& /*env*/, const ThrowingScope& vm,
                            jint* count, jclass** result) {
  std::vector<jclass> classes;
  ForEachLoadedClass([&](Class* klass) {
    if (!klass->is_primitive() && Revive(*klass->group)) {
      classes.push_back(vm.Give(klass));
    }
  });
  return GiveClasses(classes, count, result);
}

jvmtiError GetClassLoaderClasses(Environment& /*env*/, const ThrowingScope& vm,
                                 jobject loader, jint* count, jclass** result) {
  std::vector<jclass> classes;
  const auto add_with_arrays = [&](const Class* klass) {
    for (; klass != nullptr && !IsUnseen(klass); klass = klass->array_class) {
      classes.push_back(vm.Give(klass));
    }
  };
  LoaderOf(jni::Resolve(loader))
      ->classes.ForEach(
          [&](const Symbol*, const Class* klass) { add_with_arrays(klass); });
  for (const BasicType type : kPrimitiveTypes) {
    add_with_arrays(PrimitiveArrayClass(type));
  }
  return GiveClasses(classes, count, result);
}

jvmtiError GetNamedModule(Environment& /*env*/, const ThrowingScope& vm,
                          jobject loader, const char* package,
                          jobject* result) {
  const modules::ModuleEntry* module =
      NamedModuleOf(*LoaderOf(jni::Resolve(loader)), package);
  *result = module != nullptr ? vm.Give(ObjectOf(*module)) : nullptr;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetObjectSize(Environment& /*env*/, const ThrowingScope& /*vm*/,
                         jobject reference, jlong* size) {
  const Ref object = jni::Resolve(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  *size = static_cast<jlong>(SizeOfObject(object).count());
  return JVMTI_ERROR_NONE;
}

jvmtiError IsModifiableClass(Environment& /*env*/, const ThrowingScope& /*vm*/,
                             jclass mirror, jboolean* result) {
  const Class* klass = ClassIn(mirror);
  if (klass == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  *result = IsModifiable(*klass);
  return JVMTI_ERROR_NONE;
}

jvmtiError RedefineClasses(Environment& env, const ThrowingScope& vm,
                           jint count,
                           const jvmtiClassDefinition* definitions) {
  if (!env.Capabilities().can_redefine_classes) {
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (const auto [mirror, size, bytes] : std::span(definitions, count)) {
    if (ClassIn(mirror) == nullptr) return JVMTI_ERROR_INVALID_CLASS;
    if (size <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    requests.push_back({ClassIn(mirror), classfile::ByteSpan(bytes, size)});
  }
  return Redefine(vm.thread(), requests);
}

jvmtiError RetransformClasses(Environment& env, const ThrowingScope& vm,
                              jint count, const jclass* mirrors) {
  if (!env.Capabilities().can_retransform_classes) {
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (jclass mirror : std::span(mirrors, count)) {
    Class* klass = ClassIn(mirror);
    if (klass == nullptr || klass->state == ClassState::kFailed) {
      return JVMTI_ERROR_INVALID_CLASS;
    }
    requests.push_back({klass, {}});
  }
  return Redefine(vm.thread(), requests);
}

jvmtiError AddToSystemClassLoaderSearch(Environment& /*env*/,
                                        const ThrowingScope& vm,
                                        const char* jar) {
  Thread& thread = vm.thread();
  const Local loader(thread, system_loader.Call<Ref>(thread));
  if (!loader) return JVMTI_ERROR_INTERNAL;
  Method* append =
      FindMethod(loader->klass(), Intern("appendToClassPathForInstrumentation"),
                 Intern("(Ljava/lang/String;)V"));
  if (append == nullptr || append->is_static()) {
    return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  }
  const Local path(thread, NewString(thread, ToModifiedUtf8(jar)));
  if (path) Call(thread, append, loader, path);
  return thread.has_exception() ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

jvmtiError AddJarToBootPath(Environment& /*env*/, const ThrowingScope& vm,
                            const char* jar) {
  if (!classfile::JarFile().Open(jar)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  // The boot loader searches without a lock, and without a safepoint.
  const StoppedWorld stopped(vm.thread(), "AppendToBootPath");
  boot_class_path().Append(jar);
  class_options().boot_append_path.emplace_back(jar);
  return JVMTI_ERROR_NONE;
}

// Before the VM starts, it is as good as -Xbootclasspath/a.
jvmtiError AddToBootstrapClassLoaderSearch(jvmtiEnv* env, const char* path) {
  if (phase != JVMTI_PHASE_ONLOAD) return InLiveVm<AddJarToBootPath>(env, path);
  AppendToBootPath(path);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void AddClassFunctions(jvmtiInterface_1_& table) {
  table.AddToBootstrapClassLoaderSearch = AddToBootstrapClassLoaderSearch;
  table.AddToSystemClassLoaderSearch = InLiveVm<AddToSystemClassLoaderSearch>;
  table.GetClassLoaderClasses = InLiveVm<GetClassLoaderClasses>;
  table.GetLoadedClasses = InLiveVm<GetLoadedClasses>;
  table.GetNamedModule = InLiveVm<GetNamedModule>;
  table.GetObjectSize = InLiveVm<GetObjectSize>;
  table.IsModifiableClass = InLiveVm<IsModifiableClass>;
  table.RedefineClasses = InLiveVm<RedefineClasses>;
  table.RetransformClasses = InLiveVm<RetransformClasses>;
}

}  // namespace tenon::vm::agents
