// What the runtime, class loading and compilation beans ask, and the exports
// that the JDK's management libraries call.

#include <jni.h>
#include <unistd.h>

#include <array>

#include "base/os_thread.h"
#include "vm/compiler/statistics.h"
#include "vm/core/class_table.h"
#include "vm/jni/environment.h"
#include "vm/management/census.h"
#include "vm/management/tables.h"
#include "vm/management/verbosity.h"
#include "vm/memory/statistics.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

constexpr char kManagement[] = "sun/management/VMManagementImpl";

// That of the interface between the JDK and a VM, in both of its forms.
constexpr jint kInterfaceVersion = 0x20040000;
Ref Version(Thread& thread) { return NewString(thread, "4.0"); }

void DeclareSupport(Thread& /*thread*/) {
  for (const char* feature :
       {"compTimeMonitoringSupport", "threadContentionMonitoringSupport",
        "currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport",
        "objectMonitorUsageSupport", "synchronizerUsageSupport",
        "threadAllocatedMemorySupport", "remoteDiagnosticCommandsSupport"}) {
    KnownField<bool>(kManagement, feature).SetStatic(true);
  }
}

Ref Arguments(Thread& thread, Ref /*self*/) {
  const std::vector<std::string>& arguments = options().arguments;
  return NewFilledArray(thread, known::string, arguments.size(), [&](size_t i) {
    return NewString(thread, ToModifiedUtf8(arguments[i]));
  });
}

uint64_t TotalClasses() { return CountLoadedClasses() + UnloadedClassCount(); }
int64_t CompileTime() { return compiler::statistics.nanoseconds / 1'000'000; }
bool AreWaitsTimed() { return ThreadAccounts::is_timed; }
bool LogsClasses() { return IsVerbose(Verbose::kClasses); }
bool LogsCollections() { return IsVerbose(Verbose::kCollections); }

template <auto question>
auto Ask(Thread& /*thread*/, Ref /*self*/) {
  return question();
}

template <auto count>
auto Count(Thread& /*thread*/, Ref /*self*/) {
  return CountThreads().*count;
}

// For the beans of HotSpot's insides, which the JDK does not export.
Slot RefuseCounter(Thread& thread, Method* method, Slot* /*arguments*/) {
  return ThrowFormatted(thread, Throwable::kUnsupportedOperationException,
                        "Tenon does not support HotSpot's counter %s",
                        method->name->c_str());
}

constexpr NativeEntry kManagementMethods[] = {
    {"getVersion0", kNative<Version>},
    {"initOptionalSupportFields", kNative<DeclareSupport>},
    {"isThreadContentionMonitoringEnabled", kNative<Ask<AreWaitsTimed>>},
    // Both are measured at no cost, so only Java ever turns them off.
    {"isThreadCpuTimeEnabled", kAlways<true>},
    {"isThreadAllocatedMemoryEnabled", kAlways<true>},
    {"getTotalClassCount", kNative<Ask<TotalClasses>>},
    {"getUnloadedClassCount", kNative<Ask<UnloadedClassCount>>},
    {"getVerboseClass", kNative<Ask<LogsClasses>>},
    {"getVerboseGC", kNative<Ask<LogsCollections>>},
    {"getProcessId", kNative<Ask<getpid>>},
    {"getVmArguments0", kNative<Arguments>},
    {"getStartupTime", kNative<Ask<StartEpochMilliseconds>>},
    {"getUptime0", kNative<Ask<UptimeMilliseconds>>},
    {"getAvailableProcessors", kNative<Ask<AvailableProcessors>>},
    {"getTotalCompileTime", kNative<Ask<CompileTime>>},
    {"getTotalThreadCount", kNative<Count<&ThreadCounts::started>>},
    {"getLiveThreadCount", kNative<Count<&ThreadCounts::live>>},
    {"getPeakThreadCount", kNative<Count<&ThreadCounts::peak>>},
    {"getDaemonThreadCount", kNative<Count<&ThreadCounts::daemons>>},
    {"getSafepointCount", RefuseCounter},
    {"getTotalSafepointTime", RefuseCounter},
    {"getSafepointSyncTime", RefuseCounter},
    {"getTotalApplicationNonStoppedTime", RefuseCounter},
    {"getLoadedClassSize", RefuseCounter},
    {"getUnloadedClassSize", RefuseCounter},
    {"getClassLoadingTime", RefuseCounter},
    {"getMethodDataSize", RefuseCounter},
    {"getInitializedClassCount", RefuseCounter},
    {"getClassInitializationTime", RefuseCounter},
    {"getClassVerificationTime", RefuseCounter},
};

void SetVerboseClasses(Thread& thread, bool is_on) {
  SetVerbose(thread, Verbose::kClasses, is_on);
}

constexpr NativeEntry kClassLoading[] = {
    {"setVerboseClass", kNative<SetVerboseClasses>},
};

constexpr NativeEntry kInternalThreads[] = {
    {"getInternalThreadCount", RefuseCounter},
    {"getInternalThreadTimes0", RefuseCounter},
};

constexpr NativeClass kClasses[] = {
    {kManagement, kManagementMethods},
    {"sun/management/ClassLoadingImpl", kClassLoading},
    {"sun/management/HotspotThread", kInternalThreads},
};

}  // namespace

std::span<const NativeClass> RuntimeNatives() { return kClasses; }

extern "C" {

// The VM binds every native method that would call through this table, so the
// libraries use only the third entry, when they are loaded.
JNIEXPORT const void* JVM_GetManagement(jint version) {
  static constexpr std::array<jint (*)(JNIEnv*), 3> kInterface = {
      nullptr, nullptr, [](JNIEnv* /*env*/) { return kInterfaceVersion; }};
  return version == kInterfaceVersion ? &kInterface : nullptr;
}

JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  static constinit KnownMethod put(
      "java/util/Properties", "put",
      "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
  const jni::ThrowingScope vm(env);
  Thread& thread = vm.thread();
  const Local target(thread, jni::Resolve(properties));
  const auto set = [&](const char* name, std::string_view text) {
    const Local key(thread, NewString(thread, name));
    const Local value(thread,
                      key ? NewString(thread, ToModifiedUtf8(text)) : nullptr);
    if (value) put.Call(thread, target, key, value);
    return !thread.has_exception();
  };
  const std::string* command = options().Property("sun.java.command");
  return set("sun.java.command", command != nullptr ? *command : "") &&
                 set("sun.jvm.flags", "") &&
                 set("sun.jvm.args", options().JoinedArguments())
             ? properties
             : nullptr;
}

// The milliseconds since the whole heap was last collected. RMI asks, and
// collects if that is too long ago.
JNIEXPORT jlong JVM_MaxObjectInspectionAge() {
  int64_t last = options().start_time;
  const auto activities = memory::DescribeCollector().activities;
  for (size_t i = 0; i < activities.size(); ++i) {
    const std::string_view action = activities[i].action;
    if (action == "end of major GC" || action == "end of GC cycle") {
      last = std::max(last, memory::LatestCollection(i).end);
    }
  }
  return UptimeMilliseconds() - UptimeMillisecondsAt(last);
}

}  // extern "C"

}  // namespace tenon::vm::management
