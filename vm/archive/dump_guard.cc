#include "vm/archive/dump_guard.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "vm/archive/process_state.h"
#include "vm/classes/class_builder.h"
#include "vm/core/events.h"
#include "vm/core/frame.h"
#include "vm/core/loader.h"
#include "vm/core/stubs.h"
#include "vm/core/universe.h"
#include "vm/jni/native_binding.h"
#include "vm/objects/call.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/reflection/native_table.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::archive {
namespace {

// Of the VM's own natives. Every JNI function is taken to be like them.
constexpr std::string_view kNativesOfProcess[] = {"allocateMemory0",
                                                  "availableProcessors",
                                                  "currentTimeMillis",
                                                  "freeMemory",
                                                  "getNanoTimeAdjustment",
                                                  "getNextThreadIdOffset",
                                                  "getRuntimeArguments",
                                                  "handle0",
                                                  "maxMemory",
                                                  "nanoTime",
                                                  "start0",
                                                  "totalMemory"};

struct Accessor {
  std::string_view method;
  std::string_view property;
};
// StaticProperty's. Its other accessors stop the dump.
constexpr Accessor kAccessors[] = {
    {"fileEncoding", "file.encoding"},
    {"javaHome", "java.home"},
    {"javaLocaleUseOldISOCodes", "java.locale.useOldISOCodes"},
    {"jnuEncoding", "sun.jnu.encoding"},
    {"nativeEncoding", "native.encoding"},
    {"osArch", "os.arch"},
    {"osName", "os.name"},
    {"userDir", "user.dir"},
};

struct Original {
  int64_t entry_offset;
  NativeFunction function;
};

struct Guard {
  std::map<Method*, Original> intercepted;
  Conditions conditions;
  std::string objections;
  bool is_after_boot = false;
  bool has_stopped = false;
  std::set<std::string> read_after_boot;
  std::vector<std::string> boot_warnings;
};

Guard& guard() {
  static auto* state = new Guard;
  return *state;
}

void Intercept(Method& method, NativeFunction hook) {
  guard().intercepted[&method] = {
      method.entry_offset.exchange(EntryOffsetOf(tenon_native_entry)),
      method.native_function.exchange(hook)};
}

void Release(Method* method, Original original) {
  method->entry_offset = original.entry_offset;
  method->native_function = original.function;
}

// Runs the bytecode of an intercepted method.
Slot Proceed(Thread& thread, Method* method, const Slot* arguments) {
  const int64_t hook = method->entry_offset.exchange(0);
  std::copy_n(arguments, method->argument_slots, thread.arguments.begin());
  const Slot result = CallWithArguments(thread, method);
  method->entry_offset = hook;
  return result;
}

// On whose behalf the thread is running.
struct Context {
  explicit Context(Thread& thread) {
    JavaFrames frames(thread);
    for (JavaFrame frame; frames.Next(frame);) {
      if (initializer == nullptr && frame.method->info->IsClassInitializer()) {
        initializer = frame.method->holder;
      }
      outermost = frame.method;
    }
  }

  bool IsRepeatedAtRestore() const {
    if (initializer != nullptr) return BelongsToProcess(initializer);
    const std::string_view name = outermost->name->view();
    return name == "initPhase1" || name == "initPhase3";
  }

  void Object(const Method* used) const {
    absl::StrAppend(&guard().objections, "\n", used->ExternalName(),
                    " was called by ",
                    initializer != nullptr
                        ? "the initialiser of " + initializer->ExternalName()
                        : outermost->ExternalName());
  }

  const Class* initializer = nullptr;
  const Method* outermost = nullptr;
};

void NoteProperty(Thread& thread, const Method* reader, std::string_view key) {
  const Context context(thread);
  if (!context.IsRepeatedAtRestore() &&
      (key.empty() || !guard().conditions.AddProperty(key))) {
    context.Object(reader);
  }
}

std::string KeyIn(Slot argument) {
  const Ref key = argument.As<Ref>();
  return known::string.HasInstance(key) ? ToUtf8(key) : "";
}

Slot ReadSavedProperty(Thread& thread, Method* method, Slot* arguments) {
  NoteProperty(thread, method, KeyIn(arguments[0]));
  return Proceed(thread, method, arguments);
}

// The module system reads most of its options by removing them.
bool ReadsOneProperty(const Method& method) {
  const std::string_view name = method.name->view();
  return name == "getProperty" || name == "get" || name == "getOrDefault" ||
         name == "containsKey" || name == "remove";
}

void NoteChangeableProperty(Thread& thread, const Method* reader,
                            const std::string& key) {
  const Context context(thread);
  if (context.IsRepeatedAtRestore() && !IsLeftToEachRun(context.initializer)) {
    return;
  }
  // What was linked under a property that is set suits only launches with it.
  if (key.empty() || context.initializer == nullptr ||
      (options().Property(key) != nullptr &&
       !guard().conditions.AddProperty(key))) {
    return context.Object(reader);
  }
  LeaveToEachRun(context.initializer);
  guard().read_after_boot.insert(key);
}

Slot UseProperties(Thread& thread, Method* method, Slot* arguments) {
  static constinit KnownField<Ref> of_system("java/lang/System", "props");
  const bool reads_one = ReadsOneProperty(*method);
  const std::string key = reads_one ? KeyIn(arguments[1]) : "";
  if (!guard().is_after_boot) {
    if (reads_one) NoteProperty(thread, method, key);
  } else if (arguments[0].As<Ref>() == of_system.GetStatic()) {
    NoteChangeableProperty(thread, method, key);
  }
  return Proceed(thread, method, arguments);
}

// It orders the modules, and so the providers of services. They must come in
// the same order from every archive.
Slot FixedSeed(Thread& /*thread*/, Method* /*method*/, Slot* /*arguments*/) {
  return Slot::Of(int64_t{1});
}

Slot KeepWarning(Thread& /*thread*/, Method* /*method*/, Slot* arguments) {
  guard().boot_warnings.push_back(ToUtf8(arguments[0].As<Ref>()));
  return {};
}

Slot ReadCachedProperty(Thread& thread, Method* method, Slot* arguments) {
  const auto* accessor =
      std::ranges::find(kAccessors, method->name->view(), &Accessor::method);
  const std::string_view key =
      accessor != std::end(kAccessors) ? accessor->property : "";
  const Class* initializer = Context(thread).initializer;
  if (key != "java.home" || initializer == nullptr ||
      !IsPatchedAtRestore(initializer)) {
    NoteProperty(thread, method, key);
  }
  return Proceed(thread, method, arguments);
}

// The module path's contents are a condition, so boot may read them; but what
// it prints would be lost.
bool IsReadingModulePath(const Context& context, const Method* method) {
  return options().Property("jdk.module.path") != nullptr &&
         context.outermost->name->view() == "initPhase2" &&
         method->holder->name->view() != "java/io/FileOutputStream" &&
         (!method->name->view().starts_with("init") ||
          BelongsToProcess(method->holder));
}

Slot CallNative(Thread& thread, Method* method, Slot* arguments) {
  Original& original = guard().intercepted[method];
  if (original.function == nullptr) {
    if (!BindNative(thread, method)) return {};
    const bool is_jni = method->native_data != nullptr;
    original.function = method->native_function;
    if (!is_jni && std::ranges::find(kNativesOfProcess, method->name->view()) ==
                       std::end(kNativesOfProcess)) {
      return original.function(thread, method, arguments);
    }
    method->native_function = CallNative;
  }
  const Context context(thread);
  if (!context.IsRepeatedAtRestore() && !IsReadingModulePath(context, method) &&
      (context.initializer == nullptr ||
       !IsPatchedAtRestore(context.initializer))) {
    context.Object(method);
  }
  // The dumper stays on one thread.
  if (method->name->view() == "start0") return {};
  return original.function(thread, method, arguments);
}

NativeFunction HookFor(const Method& method) {
  const std::string_view holder = method.holder->name->view();
  const std::string_view name = method.name->view();
  // An application's own code never runs here.
  if (!method.holder->is_jdk) {
    return method.info->IsClassInitializer() && !method.holder->is_hidden
               ? DoNothing
               : nullptr;
  }
  if (name == "getRandomSeedForDumping") return FixedSeed;
  if (method.kind == Method::Kind::kNative) return CallNative;
  // A class that the rehearsal has not defined is not found.
  if (holder == "jdk/internal/loader/BuiltinClassLoader" &&
      name == "defineClass") {
    return DoNothing;
  }
  if (holder == "java/util/Properties" && method.Is(classfile::kAccPublic) &&
      !method.info->IsConstructor()) {
    return UseProperties;
  }
  if (holder == "jdk/internal/module/ModuleBootstrap" && name == "warn") {
    return KeepWarning;
  }
  if (holder == "jdk/internal/misc/VM" && name == "getSavedProperty") {
    return ReadSavedProperty;
  }
  if ((holder == "jdk/internal/util/StaticProperty" &&
       method.Is(classfile::kAccPublic)) ||
      (holder == "java/util/Locale" && name == "getDefault")) {
    return ReadCachedProperty;
  }
  return nullptr;
}

void Watch(Class* klass) {
  for (Method& method : klass->methods) {
    if (const NativeFunction hook = HookFor(method)) Intercept(method, hook);
  }
}

}  // namespace

void StartGuard() {
  for (Class* klass = universe->boot_loader->defined; klass != nullptr;
       klass = klass->next_in_loader) {
    Watch(klass);
  }
  events.class_defined.Listen([](Class* klass) {
    if (!guard().has_stopped) Watch(klass);
  });
}

void NoteThatMainCouldRun() { guard().is_after_boot = true; }

void StopGuard() {
  guard().has_stopped = true;
  for (const auto& [method, original] : guard().intercepted) {
    Release(method, original);
  }
}

Conditions& GuardConditions() { return guard().conditions; }
const std::set<std::string>& PropertiesReadAfterBoot() {
  return guard().read_after_boot;
}
const std::vector<std::string>& BootWarnings() { return guard().boot_warnings; }
const std::string& GuardObjections() { return guard().objections; }

}  // namespace tenon::vm::archive
