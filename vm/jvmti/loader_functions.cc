// The functions that concern class loaders and modules.

#include <set>
#include <vector>

#include "classfile/boot_class_path.h"
#include "classfile/jar_file.h"
#include "modules/module_entry.h"
#include "vm/agents/transformation.h"
#include "vm/classes/boot_path.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/core/class_table.h"
#include "vm/core/symbols.h"
#include "vm/jvmti/request.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm::jvmti {
namespace {

constexpr char kModules[] = "jdk/internal/module/Modules";

constinit KnownClass loader_class("java/lang/ClassLoader");
constinit KnownClass module_class("java/lang/Module");
constinit KnownMethod system_loader("java/lang/ClassLoader",
                                    "getSystemClassLoader",
                                    "()Ljava/lang/ClassLoader;");
constinit KnownMethod add_reads(kModules, "addReads",
                                "(Ljava/lang/Module;Ljava/lang/Module;)V");
constinit KnownMethod add_exports(
    kModules, "addExports",
    "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V");
constinit KnownMethod add_opens(
    kModules, "addOpens",
    "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V");
constinit KnownMethod add_uses(kModules, "addUses",
                               "(Ljava/lang/Module;Ljava/lang/Class;)V");
constinit KnownMethod add_provides(
    kModules, "addProvides",
    "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V");

// Null if it is neither a ClassLoader nor null.
Loader* LoaderIn(jobject reference) {
  const Ref object = jni::Resolve(reference);
  return !object || loader_class.HasInstance(object) ? LoaderOf(object)
                                                     : nullptr;
}

jvmtiError GetLoadedClasses(const Request& request, jint* count,
                            jclass** result) {
  std::vector<jclass> classes;
  ForEachLoadedClass([&](Class* klass) {
    if (!klass->is_primitive() && Revive(*klass->group)) {
      classes.push_back(request.Give(klass));
    }
  });
  return GiveArray(classes, count, result);
}

jvmtiError GetClassLoaderClasses(const Request& request, jobject given,
                                 jint* count, jclass** result) {
  const Loader* loader = LoaderIn(given);
  if (loader == nullptr) return JVMTI_ERROR_INVALID_OBJECT;
  std::vector<jclass> classes;
  const auto add_with_arrays = [&](const Class* klass) {
    for (; klass != nullptr && !IsUnseen(klass); klass = klass->array_class) {
      classes.push_back(request.Give(klass));
    }
  };
  loader->classes.ForEach(
      [&](const Symbol*, const Class* klass) { add_with_arrays(klass); });
  for (const BasicType type : kPrimitiveTypes) {
    add_with_arrays(PrimitiveArrayClass(type));
  }
  return GiveArray(classes, count, result);
}

jvmtiError GetNamedModule(const Request& request, jobject given,
                          const char* package, jobject* result) {
  const Loader* loader = LoaderIn(given);
  if (loader == nullptr) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const modules::ModuleEntry* module = agents::NamedModuleOf(*loader, package);
  *result =
      module != nullptr ? request.Give(agents::ObjectOf(*module)) : nullptr;
  return JVMTI_ERROR_NONE;
}

// Of the built-in loaders, and of those that have defined a class.
jvmtiError GetAllModules(const Request& request, jint* count,
                         jobject** result) {
  std::set<const Loader*> loaders;
  for (Loader* each = PermanentLoaders(); each != nullptr; each = each->next) {
    loaders.insert(each);
  }
  ForEachLoadedClass([&](Class* klass) {
    if (klass->file != nullptr && Revive(*klass->group)) {
      loaders.insert(klass->loader);
    }
  });
  std::vector<jobject> found;
  const auto add = [&](const modules::ModuleEntry& module) {
    if (module.vm_handle() != 0) {
      found.push_back(request.Give(agents::ObjectOf(module)));
    }
  };
  for (const Loader* loader : loaders) {
    loader->modules->ForEachModule(add);
    add(loader->modules->unnamed_module());
  }
  return GiveArray(found, count, result);
}

jvmtiError CheckModule(jobject reference) {
  if (reference == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return module_class.HasInstance(jni::Resolve(reference))
             ? JVMTI_ERROR_NONE
             : JVMTI_ERROR_INVALID_MODULE;
}

template <typename... Arguments>
jvmtiError ChangeModule(Thread& thread, KnownMethod& change, jobject given,
                        const Arguments&... arguments) {
  if (const jvmtiError error = CheckModule(given)) return error;
  const Local module(thread, jni::Resolve(given));
  change.Call(thread, module, arguments...);
  return thread.has_exception() ? JVMTI_ERROR_ILLEGAL_ARGUMENT
                                : JVMTI_ERROR_NONE;
}

jvmtiError AddModuleReads(const Request& request, jobject module,
                          jobject other) {
  if (const jvmtiError error = CheckModule(other)) return error;
  return ChangeModule(request.thread(), add_reads, module,
                      Local(request.thread(), jni::Resolve(other)));
}

template <KnownMethod& change>
jvmtiError SharePackage(const Request& request, jobject module,
                        const char* name, jobject other) {
  Thread& thread = request.thread();
  if (const jvmtiError error = CheckModule(other)) return error;
  const Local package(thread, NewString(thread, name));
  if (!package) return JVMTI_ERROR_OUT_OF_MEMORY;
  return ChangeModule(thread, change, module, package,
                      Local(thread, jni::Resolve(other)));
}

jvmtiError AddModuleUses(const Request& request, jobject module,
                         Class* service) {
  return ChangeModule(request.thread(), add_uses, module,
                      Local(request.thread(), MirrorOf(service)));
}

jvmtiError AddModuleProvides(const Request& request, jobject module,
                             Class* service, Class* provider) {
  Thread& thread = request.thread();
  return ChangeModule(thread, add_provides, module,
                      Local(thread, MirrorOf(service)),
                      Local(thread, MirrorOf(provider)));
}

jvmtiError IsModifiableModule(const Request& /*request*/, jobject module,
                              jboolean* result) {
  *result = JNI_TRUE;
  return CheckModule(module);
}

jvmtiError AddJarToClassPath(const Request& request, const char* jar) {
  Thread& thread = request.thread();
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

// Before the VM starts, it is as good as a longer -cp.
jvmtiError AddToSystemClassLoaderSearch(Environment& env, const char* path) {
  if (agents::phase != JVMTI_PHASE_ONLOAD) {
    return InVm<AddJarToClassPath>(&env, path);
  }
  constexpr std::string_view kKey = "java.class.path";
  const std::string* earlier = options().Property(kKey);
  options().SetProperty(kKey, earlier != nullptr && !earlier->empty()
                                  ? *earlier + ":" + path
                                  : path);
  return JVMTI_ERROR_NONE;
}

jvmtiError AddJarToBootPath(const Request& request, const char* jar) {
  if (!classfile::JarFile().Open(jar)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  // The boot loader searches without a lock, and without a safepoint.
  const StoppedWorld stopped(request.thread(), "AppendToBootPath");
  boot_class_path().Append(jar);
  class_options().boot_append_path.emplace_back(jar);
  return JVMTI_ERROR_NONE;
}

// Before the VM starts, it is as good as -Xbootclasspath/a.
jvmtiError AddToBootstrapClassLoaderSearch(Environment& env, const char* path) {
  if (agents::phase != JVMTI_PHASE_ONLOAD) {
    return InVm<AddJarToBootPath>(&env, path);
  }
  AppendToBootPath(path);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void AddLoaderFunctions(FunctionTable& table) {
  table.AddModuleExports = InVm<SharePackage<add_exports>>;
  table.AddModuleOpens = InVm<SharePackage<add_opens>>;
  table.AddModuleProvides = InVm<AddModuleProvides>;
  table.AddModuleReads = InVm<AddModuleReads>;
  table.AddModuleUses = InVm<AddModuleUses>;
  table.AddToBootstrapClassLoaderSearch =
      Anywhere<AddToBootstrapClassLoaderSearch>;
  table.AddToSystemClassLoaderSearch = Anywhere<AddToSystemClassLoaderSearch>;
  table.GetAllModules = InVm<GetAllModules>;
  table.GetClassLoaderClasses = InVm<GetClassLoaderClasses>;
  table.GetLoadedClasses = InVm<GetLoadedClasses>;
  table.GetNamedModule = InVm<GetNamedModule>;
  table.IsModifiableModule = InVm<IsModifiableModule>;
}

}  // namespace tenon::vm::jvmti
