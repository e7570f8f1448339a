#include "vm/archive/process_state.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/mutex.h"
#include "vm/archive/snapshot.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/class_loading.h"
#include "vm/core/class_table.h"
#include "vm/core/loader.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {
namespace {

constexpr std::string_view kClassesOfProcess[] = {
    "java/io/File",
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/io/RandomAccessFile",
    "java/io/UnixFileSystem",
    "java/lang/Terminator",
    "java/lang/Thread$Constants",
    "java/lang/Thread$ThreadIdentifiers",
    "java/lang/Thread$ThreadNumbering",
    "java/util/Locale",
    "java/util/Locale$LocaleCache",
    "java/util/zip/CRC32",
    "java/util/zip/Inflater",
    "java/util/zip/ZipFile$Source",
    "java/util/zip/ZipUtils",
    "jdk/internal/loader/NativeLibraries$LibraryPaths",
    "jdk/internal/loader/NativeLibraries",
    "jdk/internal/misc/CDS",
    "jdk/internal/misc/InnocuousThread",
    "jdk/internal/misc/Signal",
    "jdk/internal/ref/CleanerFactory",
    "jdk/internal/util/StaticProperty",
    "jdk/internal/util/SystemProps",
    "sun/nio/ch/FileChannelImpl",
    "sun/nio/ch/IOUtil",
    "sun/nio/ch/NativeDispatcher",
    "sun/nio/ch/NativeThread",
    "sun/nio/ch/Util",
    "sun/nio/fs/LinuxNativeDispatcher",
    "sun/nio/fs/NativeBuffers",
    "sun/nio/fs/UnixNativeDispatcher",
};

constexpr const char* kSystem = "java/lang/System";
constexpr const char* kVm = "jdk/internal/misc/VM";
constexpr const char* kLoaders = "jdk/internal/loader/ClassLoaders";
constexpr const char* kBootLoader = "jdk/internal/loader/BootLoader";
constexpr const char* kBootstrap = "jdk/internal/module/ModuleBootstrap";
constexpr const char* kCollections = "java/util/ImmutableCollections";
constexpr const char* kLookup = "java/lang/invoke/MethodHandles$Lookup";
constexpr const char* kConcurrentMap = "java/util/concurrent/ConcurrentHashMap";

constexpr std::string_view kPatchedClasses[] = {kLoaders, kBootLoader,
                                                kCollections, kConcurrentMap};

constexpr std::string_view kUnarchivable[] = {
    "java/io/FileDescriptor",
    "java/lang/Thread",
    "java/util/Locale",
    "jdk/internal/loader/NativeLibrary",
    "jdk/internal/ref/PhantomCleanable",
    "sun/nio/fs/NativeBuffer",
};

constinit KnownField<Ref> boot_loader(kLoaders, "BOOT_LOADER");
constinit KnownField<Ref> loader_class_path(
    "jdk/internal/loader/BuiltinClassLoader", "ucp");
constinit KnownField<Ref> java_home(kBootLoader, "JAVA_HOME");
constinit KnownField<int32_t> init_level(kVm, "initLevel");
constinit KnownMethod new_class_path("jdk/internal/loader/URLClassPath",
                                     "<init>", "(Ljava/lang/String;Z)V");

bool IsOrExtends(const Class* klass, std::span<const std::string_view> names) {
  for (; klass != nullptr; klass = klass->super) {
    if (klass->loader->is_boot() &&
        std::ranges::find(names, klass->name->view()) != names.end()) {
      return true;
    }
  }
  return false;
}

std::vector<const Class*>& LeftToEachRun() {
  static auto* classes = new std::vector<const Class*>;
  return *classes;
}

void Uninitialize(Class* klass) {
  if (!klass->is_initialized()) return;
  klass->state = ClassState::kLinked;
  for (const Field& field : klass->fields) {
    if (field.is_static() && field.info->constant_value_index == 0) {
      StoreValue(MirrorOf(klass), field.offset, field.type, Slot());
    }
  }
}

// Java's reading of the property, which the platform's encoding has decoded.
Ref PropertyOf(Thread& thread, std::string_view key) {
  static constinit KnownMethod saved_property(
      kVm, "getSavedProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  const Local name(thread, NewString(thread, key));
  return name ? saved_property.Call<Ref>(thread, name) : nullptr;
}

bool SetClassPath(Thread& thread, KnownField<Ref>& loader, std::string_view key,
                  bool is_boot) {
  // A main module is run with no class path, not with the empty one.
  const bool absent = options().Property(key)->empty() &&
                      options().Property("jdk.module.main") != nullptr;
  const Local path(thread, absent ? nullptr : PropertyOf(thread, key));
  if (thread.has_exception()) return false;
  const Ref class_path = new_class_path.New(thread, path, is_boot);
  loader_class_path.Set(loader.GetStatic(), class_path);
  return !thread.has_exception();
}

bool HasProperty(std::string_view prefix) {
  return std::ranges::any_of(options().properties, [prefix](const auto& entry) {
    return entry.first.starts_with(prefix);
  });
}

// In a cold boot these come before any warning about the edits.
void RepeatWarnings(Thread& thread) {
  for (const std::string_view warning : restored->boot_warnings) {
    const Local text(thread, NewString(thread, warning));
    if (!text) return;
    KnownMethod(kBootstrap, "warn", "(Ljava/lang/String;)V").Call(thread, text);
    if (thread.has_exception()) return;
  }
}

// Each step of the library's takes its properties away as it reads them.
void EditModules(Thread& thread) {
  constexpr const char* kOfLayer = "(Ljava/lang/ModuleLayer;)V";
  const Local layer(thread, KnownField<Ref>(kSystem, "bootLayer").GetStatic());
  const auto edit = [&](KnownMethod step) {
    if (!thread.has_exception()) step.Call(thread, layer);
  };
  const auto recompute = [&](KnownField<Ref> field, KnownMethod step) {
    if (!thread.has_exception()) field.SetStatic(step.Call<Ref>(thread));
  };
  if (HasProperty("jdk.module.addreads.")) {
    edit(KnownMethod(kBootstrap, "addExtraReads", kOfLayer));
  }
  if (HasProperty("jdk.module.addexports.") ||
      HasProperty("jdk.module.addopens.")) {
    edit(KnownMethod(kBootstrap, "addExtraExportsAndOpens", kOfLayer));
  }
  if (HasProperty("jdk.module.illegal.native.access")) {
    recompute(
        KnownField<Ref>(kBootstrap, "ILLEGAL_NATIVE_ACCESS"),
        KnownMethod(
            kBootstrap, "addIllegalNativeAccess",
            "()Ljdk/internal/module/ModuleBootstrap$IllegalNativeAccess;"));
  }
  if (HasProperty("jdk.module.enable.native.access.") ||
      HasProperty("sun.java.launcher.mode")) {
    recompute(KnownField<Ref>(kBootstrap, "USER_NATIVE_ACCESS_MODULES"),
              KnownMethod(kBootstrap, "decodeEnableNativeAccess",
                          "()Ljava/util/Set;"));
    edit(KnownMethod(kBootstrap, "addEnableNativeAccess", kOfLayer));
  }
  if (HasProperty("jdk.module.addmods.") && !thread.has_exception()) {
    KnownMethod(kBootstrap, "addModules", "()Ljava/util/Set;").Call(thread);
  }
}

}  // namespace

bool BelongsToProcess(const Class* klass) {
  return IsOrExtends(klass, kClassesOfProcess) || IsLeftToEachRun(klass);
}

void LeaveToEachRun(const Class* klass) { LeftToEachRun().push_back(klass); }

bool IsLeftToEachRun(const Class* klass) {
  return klass != nullptr &&
         std::ranges::any_of(LeftToEachRun(), [klass](const Class* left) {
           return klass->IsSubclassOf(left);
         });
}

bool IsPatchedAtRestore(const Class* klass) {
  return IsOrExtends(klass, kPatchedClasses);
}

bool MustNotBeArchived(const Class* klass) {
  return IsOrExtends(klass, kUnarchivable) || IsLeftToEachRun(klass);
}

void DropClassPath() {
  loader_class_path.Set(known::app_loader.GetStatic(), nullptr);
}

bool ScrubProcessState(Thread& thread) {
  const Local libraries(
      thread,
      KnownField<Ref>("jdk/internal/loader/NativeLibraries", "libraries")
          .Get(KnownField<Ref>(kBootLoader, "NATIVE_LIBS").GetStatic()));
  KnownMethod(kConcurrentMap, "clear", "()V").Call(thread, libraries);
  if (thread.has_exception()) return false;

  // These lists only keep classes alive, and would make all of them needed.
  for (const char* name : {"PLATFORM_LOADER", "APP_LOADER"}) {
    const Local classes(thread,
                        KnownField<Ref>("java/lang/ClassLoader", "classes")
                            .Get(KnownField<Ref>(kLoaders, name).GetStatic()));
    KnownMethod("java/util/ArrayList", "clear", "()V").Call(thread, classes);
    if (thread.has_exception()) return false;
  }

  // Likewise this cache of the methods that call sites have named.
  if (const Class* lookup = FindLoadedClass(BootLoader(), kLookup);
      lookup != nullptr && lookup->is_initialized()) {
    const Local handles(
        thread, KnownField<Ref>(kLookup, "LOOKASIDE_TABLE").GetStatic());
    KnownMethod(kConcurrentMap, "clear", "()V").Call(thread, handles);
    if (thread.has_exception()) return false;
  }

  // The first and the third phase run again, and set these.
  for (const char* name : {"props", "in", "out", "err", "initialIn",
                           "initialErr", "notSupportedJnuEncoding"}) {
    KnownField<Ref>(kSystem, name).SetStatic(nullptr);
  }
  KnownField<Ref>(kVm, "savedProps").SetStatic(nullptr);
  KnownField<Ref>("java/lang/ClassLoader", "scl").SetStatic(nullptr);
  java_home.SetStatic(nullptr);
  init_level.SetStatic(0);

  ForEachLoadedClass([](Class* klass) {
    if (klass->file != nullptr && BelongsToProcess(klass)) Uninitialize(klass);
  });
  return true;
}

bool RefreshProcessState(Thread& thread) {
  // Programs must not come to rely on the order of Set.of and Map.of.
  constexpr uint64_t kScrambler = 0x9e3779b97f4a7c15;
  const uint64_t salt = MonotonicNanoseconds() * kScrambler >> 32;
  KnownField<uint64_t>(kCollections, "SALT32L").SetStatic(salt);
  KnownField<bool>(kCollections, "REVERSE").SetStatic((salt & 1) == 0);
  KnownMethod(kConcurrentMap, "runtimeSetup", "()V").Call(thread);
  return !thread.has_exception();
}

bool ResumeModuleSystem(Thread& thread) {
  constexpr int32_t kModuleSystemStarted = 2;
  constexpr std::string_view kAppended = "jdk.boot.class.path.append";
  java_home.SetStatic(
      KnownField<Ref>("jdk/internal/util/StaticProperty", "JAVA_HOME")
          .GetStatic());
  if (!SetClassPath(thread, known::app_loader, "java.class.path",
                    /*is_boot=*/false) ||
      (!class_options().boot_append_path.empty() &&
       !SetClassPath(thread, boot_loader, kAppended, /*is_boot=*/true))) {
    return false;
  }
  RepeatWarnings(thread);
  if (!thread.has_exception()) EditModules(thread);
  if (!thread.has_exception()) {
    init_level.SetStatic(kModuleSystemStarted);
    return true;
  }
  const Local problem(thread, thread.TakeException());
  const Local message(
      thread,
      NewString(thread, "Error occurred during initialization of boot layer"));
  KnownMethod(kSystem, "logInitException",
              "(ZZLjava/lang/String;Ljava/lang/Throwable;)V")
      .Call(thread, false, false, message, problem);
  return false;
}

}  // namespace tenon::vm::archive
