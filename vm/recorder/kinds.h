// The kinds of event that the VM records, and what the recordings that are
// running ask of each. docs/flight-recorder.md lists the others.

#ifndef TENON_VM_RECORDER_KINDS_H_
#define TENON_VM_RECORDER_KINDS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "vm/recorder/schema.h"

namespace tenon::vm::recorder {

// Each is named "jdk." and this.
#define TENON_FOR_EACH_RECORDED_KIND(X) \
  X(BooleanFlag)                        \
  X(ClassDefine)                        \
  X(ClassLoad)                          \
  X(ClassLoadingStatistics)             \
  X(ClassUnload)                        \
  X(Compilation)                        \
  X(CompilationFailure)                 \
  X(CPUInformation)                     \
  X(CPULoad)                            \
  X(Deoptimization)                     \
  X(DoubleFlag)                         \
  X(DataLoss)                           \
  X(ExecutionSample)                    \
  X(GarbageCollection)                  \
  X(GCConfiguration)                    \
  X(GCHeapConfiguration)                \
  X(GCHeapMemoryPoolUsage)              \
  X(GCHeapMemoryUsage)                  \
  X(GCHeapSummary)                      \
  X(GCPhaseConcurrent)                  \
  X(GCPhasePause)                       \
  X(InitialEnvironmentVariable)         \
  X(InitialSystemProperty)              \
  X(JavaMonitorEnter)                   \
  X(JavaMonitorWait)                    \
  X(JavaThreadStatistics)               \
  X(JVMInformation)                     \
  X(LongFlag)                           \
  X(NativeLibrary)                      \
  X(NativeMethodSample)                 \
  X(ObjectAllocationSample)             \
  X(OldGarbageCollection)               \
  X(OSInformation)                      \
  X(PhysicalMemory)                     \
  X(ResidentSetSize)                    \
  X(StringFlag)                         \
  X(SwapSpace)                          \
  X(SystemGC)                           \
  X(ThreadAllocationStatistics)         \
  X(ThreadContextSwitchRate)            \
  X(ThreadCPULoad)                      \
  X(ThreadDump)                         \
  X(ThreadEnd)                          \
  X(ThreadPark)                         \
  X(ThreadStart)                        \
  X(VirtualThreadPinned)                \
  X(YoungGarbageCollection)

enum class Kind : uint8_t {
#define TENON_ENUMERATOR(name) k##name,
  TENON_FOR_EACH_RECORDED_KIND(TENON_ENUMERATOR)
#undef TENON_ENUMERATOR
      kCount
};

struct Settings {
  std::atomic<const Type*> type = nullptr;  // Set before it is enabled.
  std::atomic<int64_t> threshold = 0;       // In nanoseconds.
  std::atomic<bool> is_enabled = false;
  std::atomic<bool> wants_trace = true;
};

inline Settings& SettingsOf(Kind kind) {
  static constinit std::array<Settings, static_cast<size_t>(Kind::kCount)> all;
  return all[static_cast<size_t>(kind)];
}

inline bool IsEnabled(Kind kind) { return SettingsOf(kind).is_enabled; }

// Nothing if the VM does not record the type.
std::optional<Kind> KindOf(int64_t type_id);
const char* NameOf(Kind kind);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_KINDS_H_
