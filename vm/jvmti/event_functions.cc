// Choosing events, and setting breakpoints.

#include <cstring>
#include <optional>

#include "vm/classes/unseen_classes.h"
#include "vm/debugging/breakpoints.h"
#include "vm/debugging/steering.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/allocations.h"
#include "vm/jvmti/deferred_events.h"
#include "vm/jvmti/lifecycle.h"
#include "vm/jvmti/request.h"

namespace tenon::vm::jvmti {
namespace {

using agents::Bits;

constexpr uint64_t kOnlyForAllThreads =
    Bits(JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_DEATH,
         JVMTI_EVENT_THREAD_START, JVMTI_EVENT_VIRTUAL_THREAD_START,
         JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
         JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_DATA_DUMP_REQUEST);

// Nothing if it is no event.
std::optional<Can> CapabilityFor(jint event) {
  switch (event) {
    case JVMTI_EVENT_VM_INIT:
    case JVMTI_EVENT_VM_DEATH:
    case JVMTI_EVENT_VM_START:
    case JVMTI_EVENT_THREAD_START:
    case JVMTI_EVENT_THREAD_END:
    case JVMTI_EVENT_CLASS_FILE_LOAD_HOOK:
    case JVMTI_EVENT_CLASS_LOAD:
    case JVMTI_EVENT_CLASS_PREPARE:
    case JVMTI_EVENT_DYNAMIC_CODE_GENERATED:
    case JVMTI_EVENT_DATA_DUMP_REQUEST:
    case JVMTI_EVENT_RESOURCE_EXHAUSTED:
      return Can::kAlways;
    case JVMTI_EVENT_EXCEPTION:
    case JVMTI_EVENT_EXCEPTION_CATCH:
      return Can::kSeeExceptions;
    case JVMTI_EVENT_SINGLE_STEP:
      return Can::kSeeSteps;
    case JVMTI_EVENT_FRAME_POP:
      return Can::kSeeFramePops;
    case JVMTI_EVENT_BREAKPOINT:
      return Can::kSeeBreakpoints;
    case JVMTI_EVENT_FIELD_ACCESS:
      return Can::kWatchAccesses;
    case JVMTI_EVENT_FIELD_MODIFICATION:
      return Can::kWatchModifications;
    case JVMTI_EVENT_METHOD_ENTRY:
      return Can::kSeeMethodEntries;
    case JVMTI_EVENT_METHOD_EXIT:
      return Can::kSeeMethodExits;
    case JVMTI_EVENT_NATIVE_METHOD_BIND:
      return Can::kSeeNativeBindings;
    case JVMTI_EVENT_COMPILED_METHOD_LOAD:
    case JVMTI_EVENT_COMPILED_METHOD_UNLOAD:
      return Can::kSeeCompiledMethods;
    case JVMTI_EVENT_MONITOR_WAIT:
    case JVMTI_EVENT_MONITOR_WAITED:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTER:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTERED:
      return Can::kSeeMonitors;
    case JVMTI_EVENT_GARBAGE_COLLECTION_START:
    case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH:
      return Can::kSeeCollections;
    case JVMTI_EVENT_OBJECT_FREE:
      return Can::kSeeFreedObjects;
    case JVMTI_EVENT_VM_OBJECT_ALLOC:
      return Can::kSeeVmAllocations;
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC:
      return Can::kSampleAllocations;
    case JVMTI_EVENT_VIRTUAL_THREAD_START:
    case JVMTI_EVENT_VIRTUAL_THREAD_END:
      return Can::kSupportVirtualThreads;
    default:
      return std::nullopt;
  }
}

// Makes the VM post an event that has been enabled, or cease to. `thread` is
// null if no Java has run.
void Arrange(Thread* thread, jvmtiEvent event) {
  if (thread != nullptr) UnlinkArchiveIfNeeded(*thread);
  if ((Bits(event) & debugging::kWatchedEvents) != 0) {
    debugging::UpdateWatcher(thread);
  }
  if (event == JVMTI_EVENT_SAMPLED_OBJECT_ALLOC ||
      event == JVMTI_EVENT_VM_OBJECT_ALLOC) {
    WatchAllocations(thread);
  }
  if (CapabilityFor(event) == Can::kSeeCompiledMethods) ReportCompiledCode();
}

void SetForAll(Environment& env, Thread* thread, bool is_on, jvmtiEvent event) {
  if (is_on == env.Wants(event)) return;
  if (is_on) {
    env.events |= Bits(event);
  } else {
    if (event == JVMTI_EVENT_OBJECT_FREE && thread != nullptr) {
      PostDeferredEvents(*thread);
    }
    env.events &= ~Bits(event);
  }
  Arrange(thread, event);
}

jvmtiError SetInLiveVm(const Request& request, bool is_on, jvmtiEvent event,
                       jthread given) {
  Environment& env = request.env;
  if (given == nullptr) {
    SetForAll(env, &request.thread(), is_on, event);
    return JVMTI_ERROR_NONE;
  }
  const ThreadArgument target(request, given);
  const uint64_t bit = Bits(event);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if ((bit & kOnlyForAllThreads) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) {
    return Refuse("ClassFileLoadHook for one thread");
  }
  if (is_on && (env.thread_events.fetch_or(bit) & bit) == 0) {
    Arrange(&request.thread(), event);
  }
  if ((bit & debugging::kWatchedEvents) != 0) debugging::InstallWatcher();
  return debugging::VisitStack(
      request.thread(), target, [&](const debugging::Stack& stack) {
        debugging::EditRecord(stack.key(), [&](debugging::Record& record) {
          uint64_t& events = record.uses[&env].events;
          events = is_on ? events | bit : events & ~bit;
        });
        if (stack.thread() != nullptr) {
          debugging::WatchIfWanted(*stack.thread());
        }
        return JVMTI_ERROR_NONE;
      });
}

jvmtiError SetEventNotificationMode(jvmtiEnv* env, jvmtiEventMode mode,
                                    jvmtiEvent event, jthread thread, ...) {
  Environment& self = Environment::Of(env);
  const std::optional<Can> needed = CapabilityFor(event);
  const bool is_on = mode == JVMTI_ENABLE;
  if (!needed) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (!is_on && mode != JVMTI_DISABLE) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (is_on && !self.Has(*needed)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (agents::phase != JVMTI_PHASE_ONLOAD) {
    return InVm<SetInLiveVm>(env, is_on, event, thread);
  }
  if (thread != nullptr) return JVMTI_ERROR_INVALID_THREAD;
  SetForAll(self, nullptr, is_on, event);
  return JVMTI_ERROR_NONE;
}

jvmtiError SetEventCallbacks(Environment& env, const jvmtiEventCallbacks* given,
                             jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::array<void*, std::tuple_size_v<decltype(env.callbacks)>> callbacks = {};
  if (given != nullptr) {
    std::memcpy(static_cast<void*>(callbacks.data()), given,
                std::min<size_t>(size, sizeof(*given)));
  }
  std::ranges::copy(callbacks, env.callbacks.begin());
  return JVMTI_ERROR_NONE;
}

jvmtiError GenerateEvents(const Request& request, jvmtiEvent event) {
  if (event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED) {
    PostGeneratedCode(request.env, request.thread());
    return JVMTI_ERROR_NONE;
  }
  if (event != JVMTI_EVENT_COMPILED_METHOD_LOAD) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  if (!request.env.Has(Can::kSeeCompiledMethods)) {
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  PostCompiledCode(request.env, request.thread());
  return JVMTI_ERROR_NONE;
}

jvmtiError SetIntervalInLiveVm(const Request& request, jint bytes) {
  SetSamplingInterval(&request.thread(), bytes);
  return JVMTI_ERROR_NONE;
}

jvmtiError SetHeapSamplingInterval(Environment& env, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (agents::phase != JVMTI_PHASE_ONLOAD) {
    return InVm<SetIntervalInLiveVm>(&env, bytes);
  }
  SetSamplingInterval(nullptr, bytes);
  return JVMTI_ERROR_NONE;
}

jvmtiError SetBreakpoint(const Request& request, Method* method,
                         jlocation location) {
  // Unlinking them later would write over the trap.
  UnlinkUnseenClasses(request.thread());
  debugging::InstallWatcher();
  return debugging::SetBreakpoint(request.thread(), request.env, *method,
                                  location);
}

jvmtiError ClearBreakpoint(const Request& request, Method* method,
                           jlocation location) {
  return debugging::ClearBreakpoint(request.thread(), request.env, *method,
                                    location);
}

}  // namespace

void AddEventFunctions(FunctionTable& table) {
  table.ClearBreakpoint = InVm<ClearBreakpoint, Can::kSeeBreakpoints>;
  table.GenerateEvents = InVm<GenerateEvents>;
  table.SetBreakpoint = InVm<SetBreakpoint, Can::kSeeBreakpoints>;
  table.SetEventCallbacks =
      Anywhere<SetEventCallbacks, Can::kAlways, Nulls::kAllowed>;
  table.SetEventNotificationMode = SetEventNotificationMode;
  table.SetHeapSamplingInterval =
      Anywhere<SetHeapSamplingInterval, Can::kSampleAllocations>;
}

}  // namespace tenon::vm::jvmti
