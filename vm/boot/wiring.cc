#include "vm/boot/wiring.h"

#include "vm/agents/agents.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/class_filter.h"
#include "vm/continuations/natives.h"
#include "vm/core/events.h"
#include "vm/diagnostics/snapshot_natives.h"
#include "vm/foreign/linker.h"
#include "vm/invoke/method_handle_natives.h"
#include "vm/jni/java_vm.h"
#include "vm/jvmti/jvmti.h"
#include "vm/management/attach.h"
#include "vm/management/native_memory.h"
#include "vm/management/out_of_memory.h"
#include "vm/management/perf_data.h"
#include "vm/management/tables.h"
#include "vm/natives/tables.h"
#include "vm/recorder/recorder.h"
#include "vm/reflection/native_table.h"
#include "vm/sampling/thread_bridge.h"
#include "vm/signals/signals.h"
#include "vm/threads/events.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/thread_natives.h"

namespace tenon::vm {
namespace {

// Those that every start needs come first.
constexpr NativeTable kNativeTables[] = {
    ObjectNatives,
    ClassNatives,
    UnsafeNatives,
    SystemNatives,
    ThreadNatives,
    SignalNatives,
    ClassLoaderNatives,
    ModuleNatives,
    ReflectionNatives,
    ArrayNatives,
    StackTraceNatives,
    MethodHandleNatives,
    ConstantPoolNatives,
    StackWalkerNatives,
    ScopedMemoryNatives,
    ThreadSnapshotNatives,
    archive::ArchiveNatives,
    continuations::Natives,
    foreign::DowncallNatives,
    foreign::UpcallNatives,
    management::DiagnosticNatives,
    management::MemoryNatives,
    management::PerfDataNatives,
    management::RuntimeNatives,
    management::ThreadNatives,
    recorder::Natives,
};

// An archived file is of no use once an agent has changed the bytes.
constexpr ClassFilter kClassFilters[] = {agents::TransformClass,
                                         archive::FindParsedClass};

void AddListeners() {
  thread_events.started.Listen(sampling::OpenBridge);
  thread_events.ending.Listen(sampling::CloseBridge);
  events.class_freed.Listen(agents::FreeVersionsOf);
  events.metadata_is_short.Listen(agents::FreeOldVersions);
  events.out_of_memory.Listen(management::OnOutOfMemory);
  events.references_pending.Listen(StartDormantThreads);
  events.quit_signalled.Listen(management::AnswerQuit);
  events.exiting.Listen([] {
    management::StopListening();
    management::EndPerfData();
    management::PrintNativeMemoryIfAsked();
  });
  events.exiting.Listen(archive::AtExit);
  events.crashing.Listen([] {
    management::StopListening();
    management::RemovePerfDataFile();
  });
}

}  // namespace

void WireLayers() {
  AddListeners();
  SetNativeTables(kNativeTables);
  SetClassFilters(kClassFilters);
  jni::SetJvmtiFactory(jvmti::NewEnvironment);
}

}  // namespace tenon::vm
