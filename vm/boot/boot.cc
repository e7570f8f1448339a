#include "vm/boot/boot.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <new>
#include <optional>
#include <string>

#include "base/check.h"
#include "base/os_thread.h"
#include "vm/archiver/archiver.h"
#include "vm/boot/flags.h"
#include "vm/boot/properties.h"
#include "vm/boot/wiring.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/genesis.h"
#include "vm/classes/initialization.h"
#include "vm/core/stubs.h"
#include "vm/jni/environment.h"
#include "vm/jvmti/jvmti.h"
#include "vm/management/attach.h"
#include "vm/management/jmx_agent.h"
#include "vm/management/perf_data.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/recorder/recorder.h"
#include "vm/settings/class_options.h"
#include "vm/settings/installation.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/signals/crash_handler.h"
#include "vm/signals/signals.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm {
namespace {

constexpr const char* kFailure = "Error occurred during initialization of VM";
constexpr const char* kUnsafeConstants = "jdk/internal/misc/UnsafeConstants";
constexpr const char* kThrowable = "java/lang/Throwable";

constinit KnownMethod init_phase_1("java/lang/System", "initPhase1", "()V");
constinit KnownMethod init_phase_2("java/lang/System", "initPhase2", "(ZZ)I");
constinit KnownMethod init_phase_3("java/lang/System", "initPhase3", "()V");

constinit KnownMethod throwable_stack_trace(kThrowable, "getStackTrace",
                                            "()[Ljava/lang/StackTraceElement;");
constinit KnownMethod to_string("java/lang/Object", "toString",
                                "()Ljava/lang/String;");

// Each step returns false if it throws.

bool InitializeClasses(Thread& thread,
                       std::initializer_list<const char*> names) {
  for (const char* name : names) {
    Class* klass = LoadClass(thread, BootLoader(), name);
    if (klass == nullptr || !InitializeClass(thread, klass)) return false;
  }
  return true;
}

bool CreateMainThread(Thread& thread) {
  return InitializeClasses(thread, {"java/lang/Object", "java/lang/String",
                                    "java/lang/System", "java/lang/Class"}) &&
         CreateThreadGroups(thread) &&
         BecomeJavaThread(thread, {.name = "main"});
}

// Their initialiser sets them all to zero, and Unsafe's copies them.
bool SetUnsafeConstants(Thread& thread) {
  if (!InitializeClasses(thread, {kUnsafeConstants})) return false;
  KnownField<int32_t>(kUnsafeConstants, "ADDRESS_SIZE0")
      .SetStatic(sizeof(void*));
  KnownField<int32_t>(kUnsafeConstants, "PAGE_SIZE")
      .SetStatic(static_cast<int32_t>(kPageSize.count()));
  KnownField<bool>(kUnsafeConstants, "UNALIGNED_ACCESS").SetStatic(true);
  return true;
}

// Properties, the standard streams, and the threads that handle references.
bool StartSystem(Thread& thread) {
  // These hand out accessors that the phase uses.
  if (!InitializeClasses(thread,
                         {"java/lang/Module", "java/lang/reflect/Method",
                          "java/lang/ref/Finalizer"})) {
    return false;
  }
  init_phase_1.Call(thread);
  // The Reference Handler needs it, and may not start until the heap is full.
  return !thread.has_exception() &&
         InitializeClasses(thread, {"jdk/internal/ref/Cleaner"});
}

// Reflection depends on these, and threads that raced to initialise them could
// deadlock.
bool StartMethodHandles(Thread& thread) {
  return InitializeClasses(
      thread,
      {"java/lang/invoke/MethodHandle", "java/lang/invoke/ResolvedMethodName",
       "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});
}

// If it fails, Java has said why.
bool StartModuleSystem(Thread& thread) {
  if (archive::HasBootLayer()) return archive::ResumeModuleSystem(thread);
  return init_phase_2.Call<int32_t>(thread, /*print_to_stderr=*/false,
                                    /*print_stack_trace=*/false) == 0 &&
         !thread.has_exception();
}

// A queue first needs this class when it is not empty. If the heap or the stack
// were full then, no queue would ever work again.
bool PrepareReferenceQueues(Thread& thread) {
  return InitializeClasses(thread, {"jdk/internal/vm/Continuation"});
}

bool StartSystemLoader(Thread& thread) {
  init_phase_3.Call(thread);
  if (thread.has_exception()) return false;
  // That hashes them, which must not depend on what an archive has loaded.
  for (const char* name : {"PLATFORM_LOADER", "APP_LOADER"}) {
    LoaderOf(
        KnownField<Ref>("jdk/internal/loader/ClassLoaders", name).GetStatic());
  }
  return true;
}

// On an archived heap, the classes that these steps initialise mostly are
// already, and what remains is what belongs to this process.
bool StartClassLibrary(Thread& thread) {
  if (archive::HasBootLayer() && !archive::RefreshProcessState(thread)) {
    return false;
  }
  return CreateMainThread(thread) && SetUnsafeConstants(thread) &&
         StartSystem(thread) && PrepareErrors(thread) &&
         StartMethodHandles(thread) && StartModuleSystem(thread) &&
         PrepareReferenceQueues(thread) && StartSystemLoader(thread);
}

void PrintStackTrace(Thread& thread, Handle throwable) {
  const Local trace(thread, throwable_stack_trace.Call<Ref>(thread, throwable));
  for (int32_t i = 0; trace && i < trace->length(); ++i) {
    const Local element(thread, ElementAt(*trace, i));
    const Ref text = to_string.CallVirtual<Ref>(thread, element);
    if (!text) break;
    Print(stderr, "\tat %s\n", ToUtf8(text).c_str());
  }
  thread.TakeException();
}

// There may be no System.err yet.
void ReportException(Thread& thread) {
  constexpr int kMostCauses = 8;
  Local exception(thread, thread.TakeException());
  for (int i = 0; exception && i < kMostCauses; ++i) {
    const Ref message = known::throwable_message.Get(*exception);
    Print(stderr, "%s%s%s%s%s\n",
          i == 0 ? kFailure : "Caused by:", i == 0 ? "\n" : " ",
          exception->klass()->ExternalName().c_str(), message ? ": " : "",
          message ? ToUtf8(message).c_str() : "");
    PrintStackTrace(thread, exception);
    const Ref cause = known::throwable_cause.Get(*exception);
    exception = cause != *exception ? cause : nullptr;
  }
}

bool IsDumping() {
  return archive::archive_options().share == archive::Options::Share::kDump;
}

void PrepareForLackOfMemory() {
  std::set_new_handler([] { ExitForLackOfMemory("the VM's own data"); });
  // The C library would reserve 64 MB for each of up to eight threads a core.
  if (const std::optional<Bytes> limit = AddressSpaceLimit()) {
    mallopt(M_ARENA_MAX,
            static_cast<int>(std::clamp<size_t>(*limit / GiB(2), 1, 64)));
  }
}

// Everything that runs no Java. Returns null after setting `error`.
Thread* StartMachine(const BootOptions& boot, std::string& error) {
  const std::optional<std::string> java_home = FindJavaHome(error);
  if (!java_home) return nullptr;
  class_options().java_home = *java_home;
  WireLayers();
  InstallCrashHandler();
  PrepareForLackOfMemory();
  InstallSignalHandlers();
  const compiler::Mode mode = compiler::Initialize(
      IsDumping() ? compiler::Mode::kInterpretOnly : boot.mode);
  CompleteProperties(*java_home, mode);
  if (const auto problem = memory::Initialize(boot.memory)) {
    error = *problem;
    return nullptr;
  }
  if (HasWideReferences()) tenon_use_wide_handlers();
  PrintRequestedLists();
  if (!jvmti::LoadAgents(error)) return nullptr;
  Thread* thread = nullptr;
  if (IsDumping()) {
    if (!archive::PrepareDump(error)) return nullptr;
  } else {
    thread = archive::Restore(mode, error);
  }
  if (thread == nullptr && error.empty()) thread = Genesis(error);
  if (thread != nullptr) jni::Initialize();
  return thread;
}

[[noreturn]] void DumpAndExit(Thread& thread) {
  const auto start = [&thread] {
    if (StartClassLibrary(thread)) return true;
    ReportException(thread);
    return false;
  };
  std::string error;
  const bool written = archive::Dump(thread, start, error);
  if (!written) Print(stderr, "%s\n", error.c_str());
  std::exit(written ? 0 : 1);
}

}  // namespace

Thread* Boot(const BootOptions& boot) {
  std::string error;
  Thread* thread = StartMachine(boot, error);
  if (thread == nullptr) {
    Print(stderr, "%s\n%s\n", kFailure, error.c_str());
    return nullptr;
  }
  if (IsDumping()) DumpAndExit(*thread);
  if (!StartClassLibrary(*thread) || !management::StartAgentIfAsked(*thread)) {
    ReportException(*thread);
    Halt(*thread, 1);
  }
  RestartIdentityHashes(*thread);
  StartSignalDispatcher();
  management::RemoveStaleSocket();
  // With -Xrs no signal can ask for it.
  if (options().diagnostics.listen_from_start ||
      options().reduce_signal_usage) {
    management::StartListening();
  }
  StartRequestedThreads();
  management::PlanPerfData(*thread);
  jvmti::StartAgents(*thread);
  if (recorder::HasOptions()) recorder::ApplyOptions(*thread);
  return thread;
}

}  // namespace tenon::vm
