// The native methods of jdk.jfr.internal.JVM.

#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "vm/classes/events.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/recorder/allocations.h"
#include "vm/recorder/java_events.h"
#include "vm/recorder/java_writer.h"
#include "vm/recorder/listeners.h"
#include "vm/recorder/output.h"
#include "vm/recorder/periodic.h"
#include "vm/recorder/record.h"
#include "vm/recorder/recorder.h"
#include "vm/recorder/sampler.h"
#include "vm/recorder/store.h"
#include "vm/settings/messages.h"
#include "vm/settings/text.h"

extern "C" uint8_t JVM_IsContainerized();

namespace tenon::vm::recorder {
namespace {

constinit KnownField<int32_t> log_level("jdk/jfr/internal/LogTag",
                                        "tagSetLevel");

constexpr int32_t kWarningLevel = 4;
constexpr int32_t kDeepestTrace = 2048;

constinit Mutex dump_path_mutex;
[[clang::no_destroy]] constinit std::string dump_path
    TENON_GUARDED_BY(dump_path_mutex);

std::string TextOf(Ref string) {
  return string ? ToStandardUtf8(ToUtf8(string)) : "";
}

// The recorder as a whole.

void RegisterNatives(Thread& /*thread*/) {
  class_events.unloading.Listen(ForgetTypeId);
}

bool IsAvailable(Thread& /*thread*/) { return recorder_options.is_allowed; }

bool Create(Thread& thread, bool is_meant_to_fail) {
  static constinit std::atomic<bool> is_listening = false;
  if (is_meant_to_fail || !recorder_options.is_allowed) {
    return Throw(thread, Throwable::kIllegalStateException,
                 "Flight Recorder is turned off by -XX:-FlightRecorder");
  }
  if (!LoadSchema(thread)) return false;
  if (is_listening.exchange(true)) return true;
  ListenToThreads();
  ListenToAllocations();
  ListenToCollections();
  ListenToCode();
  return true;
}

bool Destroy(Thread& thread) {
  EndRecording(thread);
  return true;
}

bool IsRecording(Thread& /*thread*/) { return Store::is_recording; }

// Logging. Only warnings and errors are wanted.

void SubscribeLogLevel(Thread& /*thread*/, Ref tag, int32_t /*id*/) {
  log_level.Set(tag, kWarningLevel);
}

void Warn(const std::string& text) {
  Print(stderr, "Tenon warning: flight recorder: %s\n", text.c_str());
}

void Log(Thread& /*thread*/, int32_t /*tag*/, int32_t /*level*/, Ref message) {
  Warn(TextOf(message));
}

void Abort(Thread& /*thread*/, Ref message) { Warn(TextOf(message)); }

void UncaughtException(Thread& /*thread*/, Ref /*java_thread*/, Ref exception) {
  Warn(exception.klass()->ExternalName() + ": " +
       TextOf(known::throwable_message.Get(exception)));
}

// Files.

void SetOutputFile(Thread& thread, Ref path) {
  SetOutput(thread, TextOf(path));
}

void StoreMetadata(Thread& thread, Ref bytes) {
  const std::span<const char> elements = bytes.Elements<char>();
  SetMetadata(thread, {elements.begin(), elements.end()});
}

void MarkFinal(Thread& /*thread*/) { MarkChunkFinal(); }
int64_t ChunkStart(Thread& /*thread*/) { return ChunkStartNanoseconds(); }
bool ShouldRotate(Thread& /*thread*/) { return IsChunkFull(); }
void LimitChunks(Thread& /*thread*/, int64_t size) { SetChunkLimit(size); }

void SetDumpPath(Thread& /*thread*/, Ref path) {
  const MutexLock lock(dump_path_mutex);
  dump_path = path ? ToUtf8(path) : "";
}

Ref GetDumpPath(Thread& thread) {
  std::string path;
  {
    const MutexLock lock(dump_path_mutex);
    path = dump_path;
  }
  return NewString(thread, path);
}

void SetMemorySize(Thread& thread, int64_t size) {
  if (size < static_cast<int64_t>(MiB(1).count())) {
    Throw(thread, Throwable::kIllegalArgumentException,
          "memorysize must be at least 1M");
    return;
  }
  Store::capacity = size;
}

void SetStackDepth(Thread& /*thread*/, int32_t depth) {
  trace_depth = std::clamp(depth, 1, kDeepestTrace);
}

// Settings. Those of a type that the VM does not record are let pass, as the
// JDK's configurations enable many.

void SetEnabled(Thread& /*thread*/, int64_t type, bool is_enabled) {
  const std::optional<Kind> kind = KindOf(type);
  if (!kind) return;
  const bool begins_allocations =
      *kind == Kind::kObjectAllocationSample && is_enabled && !IsEnabled(*kind);
  if (begins_allocations) RestartAllocationSampling();
  SettingsOf(*kind).is_enabled = is_enabled;
  if (begins_allocations) WakeSampler();
}

void SetTraceEnabled(Thread& /*thread*/, int64_t type, bool is_enabled) {
  if (const auto kind = KindOf(type)) {
    SettingsOf(*kind).wants_trace = is_enabled;
  }
}

bool SetThreshold(Thread& /*thread*/, int64_t type, int64_t ticks) {
  if (const auto kind = KindOf(type)) SettingsOf(*kind).threshold = ticks;
  return true;
}

bool SetThrottle(Thread& /*thread*/, int64_t type, int64_t count,
                 int64_t milliseconds) {
  if (KindOf(type) == Kind::kObjectAllocationSample) {
    SetAllocationRate(count, milliseconds);
  }
  return true;
}

void SetPeriod(Thread& /*thread*/, int64_t type, int64_t milliseconds) {
  if (const auto kind = KindOf(type)) SetSamplingPeriod(*kind, milliseconds);
}

// No configuration of the JDK's asks for these, so whoever does is told.

void SetCpuRate(Thread& /*thread*/, double rate) {
  static constinit std::atomic<bool> has_warned = false;
  if (rate > 0 && !has_warned.exchange(true)) {
    Warn("jdk.CPUTimeSample is not supported; jdk.ExecutionSample is");
  }
}

void SetCpuPeriod(Thread& thread, int64_t nanoseconds) {
  SetCpuRate(thread, static_cast<double>(nanoseconds));
}

Ref SetMethodFilters(Thread& /*thread*/, Ref classes, Ref /*methods*/,
                     Ref /*annotations*/, Ref /*modifications*/) {
  if (classes.length() != 0) {
    Warn("jdk.MethodTrace and jdk.MethodTiming are not supported");
  }
  return nullptr;
}

void EmitOldObjects(Thread& /*thread*/, int64_t cutoff, bool /*all*/,
                    bool /*without_search*/) {
  if (cutoff != 0) Warn("path-to-gc-roots is not supported");
}

// Events.

bool EmitEvent(Thread& thread, int64_t type, int64_t /*ticks*/,
               int64_t /*occasion*/) {
  const std::optional<Kind> kind = KindOf(type);
  if (!kind) return false;
  RecordStateOfVm(thread, *kind);
  RecordStateOfHost(thread, *kind);
  return true;
}

void EmitDataLoss(Thread& /*thread*/, int64_t size) {
  static constinit std::atomic<int64_t> total = 0;
  Record(Kind::kDataLoss, {}, {size, total += size});
}

int64_t TypeIdOfName(Thread& thread, Handle name) {
  if (!LoadSchema(thread)) return 0;
  const Type* type = FindType(ToUtf8(*name));
  return type != nullptr ? type->id : -1;
}

int64_t KeyOfClass(Thread& /*thread*/, Class* klass) {
  return static_cast<int64_t>(Store::Access()->constants().OfClass(klass));
}

int64_t KeyOfThread(Thread& /*thread*/, Ref java_thread) {
  return static_cast<int64_t>(
      Store::Access()->constants().OfThread(java_thread));
}

int64_t KeyOfTrace(Thread& thread, int32_t skipped, int64_t filter) {
  const Trace trace = TraceOf(thread, skipped, filter);
  return static_cast<int64_t>(Store::Access()->constants().OfTrace(trace));
}

bool AddString(Thread& /*thread*/, int64_t key, Ref string) {
  const std::string text = ToUtf8(string);
  Store::Access()->constants().AddString(key, text);
  return true;
}

int64_t RegisterFilter(Thread& /*thread*/, Ref classes, Ref methods) {
  std::vector<FilteredMethod> filtered(
      std::min(classes.length(), methods.length()));
  for (int32_t i = 0; auto& [holder, name] : filtered) {
    holder = TextOf(ElementAt(classes, i));
    std::ranges::replace(holder, '.', '/');
    name = TextOf(ElementAt(methods, i++));
  }
  return AddFilter(std::move(filtered));
}

void UnregisterFilter(Thread& /*thread*/, int64_t filter) {
  RemoveFilter(filter);
}

void Exclude(Thread& /*thread*/, Ref java_thread) {
  SetExcluded(java_thread, true);
}
void Include(Thread& /*thread*/, Ref java_thread) {
  SetExcluded(java_thread, false);
}
bool IsExcludedThread(Thread& /*thread*/, Ref java_thread) {
  return IsExcluded(java_thread);
}

// The host.

int64_t CounterTime(Thread& /*thread*/) { return Ticks(); }
int64_t NanosNow(Thread& /*thread*/) { return EpochNanoseconds(); }
double TicksPerNanosecond(Thread& /*thread*/) { return 1; }
Ref Pid(Thread& thread) { return NewString(thread, std::to_string(getpid())); }

bool IsContainerized(Thread& /*thread*/) { return JVM_IsContainerized() != 0; }

int64_t HostMemory(Thread& /*thread*/) {
  struct sysinfo host = {};
  sysinfo(&host);
  return static_cast<int64_t>(host.totalram * host.mem_unit);
}

int64_t HostSwap(Thread& /*thread*/) {
  struct sysinfo host = {};
  sysinfo(&host);
  return static_cast<int64_t>(host.totalswap * host.mem_unit);
}

constexpr NativeEntry kMethods[] = {
    {"abort", kNative<Abort>},
    {"addStringConstant", kNative<AddString>},
    {"beginRecording", kNative<BeginRecording>},
    {"commit", kNative<CommitEvent>},
    {"counterTime", kNative<CounterTime>},
    {"createJFR", kNative<Create>},
    {"destroyJFR", kNative<Destroy>},
    {"emitDataLoss", kNative<EmitDataLoss>},
    {"emitEvent", kNative<EmitEvent>},
    {"emitOldObjectSamples", kNative<EmitOldObjects>},
    {"endRecording", kNative<EndRecording>},
    {"exclude", kNative<Exclude>},
    {"flush()V", kNative<Flush>},
    {"flush(Ljdk/jfr/internal/event/EventWriter;II)V",
     kNative<GrowEventBuffer>},
    {"getAllEventClasses", kNative<GetAllEventClasses>},
    {"getAllowedToDoEventRetransforms", kAlways<true>},
    {"getChunkStartNanos", kNative<ChunkStart>},
    {"getClassId", kNative<KeyOfClass>},
    {"getConfiguration", kNative<GetConfiguration>},
    {"getDumpPath", kNative<GetDumpPath>},
    {"getEventWriter", kNative<GetEventWriter>},
    {"getPid", kNative<Pid>},
    {"getStackTraceId", kNative<KeyOfTrace>},
    {"getThreadId", kNative<KeyOfThread>},
    {"getTicksFrequency", kAlways<kNanosecondsPerSecond>},
    {"getTimeConversionFactor", kNative<TicksPerNanosecond>},
    {"getTypeId(Ljava/lang/Class;)J", kNative<TypeIdOfClass>},
    {"getTypeId(Ljava/lang/String;)J", kNative<TypeIdOfName>},
    {"getUnloadedEventClassCount", kNative<CountUnloadedEventClasses>},
    {"hostTotalMemory", kNative<HostMemory>},
    {"hostTotalSwapMemory", kNative<HostSwap>},
    {"include", kNative<Include>},
    {"isAvailable", kNative<IsAvailable>},
    {"isContainerized", kNative<IsContainerized>},
    {"isExcluded(Ljava/lang/Class;)Z", kNative<IsExcludedClass>},
    {"isExcluded(Ljava/lang/Thread;)Z", kNative<IsExcludedThread>},
    {"isProduct", kAlways<true>},
    {"isRecording", kNative<IsRecording>},
    {"log", kNative<Log>},
    {"markChunkFinal", kNative<MarkFinal>},
    {"nanosNow", kNative<NanosNow>},
    {"newEventWriter", kNative<NewEventWriter>},
    {"registerNatives", kNative<RegisterNatives>},
    {"registerStackFilter", kNative<RegisterFilter>},
    {"retransformClasses", kNative<InstrumentClasses>},
    {"setCPUPeriod", kNative<SetCpuPeriod>},
    {"setCPURate", kNative<SetCpuRate>},
    {"setConfiguration", kNative<SetConfiguration>},
    {"setDumpPath", kNative<SetDumpPath>},
    {"setEnabled", kNative<SetEnabled>},
    {"setFileNotification", kNative<LimitChunks>},
    {"setMemorySize", kNative<SetMemorySize>},
    {"setMethodSamplingPeriod", kNative<SetPeriod>},
    {"setMethodTraceFilters", kNative<SetMethodFilters>},
    {"setOutput", kNative<SetOutputFile>},
    {"setStackDepth", kNative<SetStackDepth>},
    {"setStackTraceEnabled", kNative<SetTraceEnabled>},
    {"setThreshold", kNative<SetThreshold>},
    {"setThrottle", kNative<SetThrottle>},
    {"shouldRotateDisk", kNative<ShouldRotate>},
    {"storeMetadataDescriptor", kNative<StoreMetadata>},
    {"subscribeLogLevel", kNative<SubscribeLogLevel>},
    {"uncaughtException", kNative<UncaughtException>},
    {"unregisterStackFilter", kNative<UnregisterFilter>},
    // No class is instrumented as it is loaded, but only once it is enabled.
    {"isInstrumented", kAlways<false>},
    {"setForceInstrumentation", DoNothing},
    // There is one store, which only `memorysize` bounds, and one format.
    {"setCompressedIntegers", DoNothing},
    {"setGlobalBufferCount", DoNothing},
    {"setGlobalBufferSize", DoNothing},
    {"setThreadBufferSize", DoNothing},
    // It is for a dump at a crash, in place of which the repository stays.
    {"setRepositoryLocation", DoNothing},
    // These are for types that are not recorded, and for levels of the log that
    // are not on.
    {"drainStaleMethodTracerIds", DoNothing},
    {"logEvent", DoNothing},
    {"setCutoff", kAlways<true>},
    {"setMiscellaneous", DoNothing},
};

constexpr NativeClass kClasses[] = {{"jdk/jfr/internal/JVM", kMethods}};

}  // namespace

std::span<const NativeClass> Natives() { return kClasses; }

}  // namespace tenon::vm::recorder
