// Making environments, and the functions that concern only them.

#include <cstdlib>

#include "vm/debugging/breakpoints.h"
#include "vm/debugging/stacks.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/capabilities.h"
#include "vm/jvmti/jvmti.h"
#include "vm/jvmti/lifecycle.h"
#include "vm/jvmti/request.h"
#include "vm/jvmti/tags.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::Record;
using debugging::ThreadKey;

// The current thread has storage even before it has a java.lang.Thread.
jvmtiError KeyOf(const Request& request, jthread given, ThreadKey& key) {
  key = ThreadKey::RunningOn(request.thread());
  if (given == nullptr) return JVMTI_ERROR_NONE;
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  key = ThreadKey::Of(*target);
  return debugging::IsAlive(*target) ? JVMTI_ERROR_NONE
                                     : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

jvmtiError GetThreadLocalStorage(const Request& request, jthread thread,
                                 void** value) {
  ThreadKey key;
  if (const jvmtiError error = KeyOf(request, thread, key)) return error;
  *value = nullptr;
  debugging::ReadRecord(key, [&](const Record& record) {
    const auto use = record.uses.find(&request.env);
    if (use != record.uses.end()) {
      *value = const_cast<void*>(use->second.storage);
    }
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError SetThreadLocalStorage(const Request& request, jthread thread,
                                 const void* value) {
  ThreadKey key;
  if (const jvmtiError error = KeyOf(request, thread, key)) return error;
  debugging::EditRecord(
      key, [&](Record& record) { record.uses[&request.env].storage = value; });
  return JVMTI_ERROR_NONE;
}

jvmtiError GetEnvironmentLocalStorage(Environment& env, void** value) {
  *value = const_cast<void*>(env.storage.load());
  return JVMTI_ERROR_NONE;
}

jvmtiError SetEnvironmentLocalStorage(Environment& env, const void* value) {
  env.storage = value;
  return JVMTI_ERROR_NONE;
}

jvmtiError Allocate(Environment& /*env*/, jlong size, unsigned char** memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  *memory = size > 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return size > 0 && *memory == nullptr ? JVMTI_ERROR_OUT_OF_MEMORY
                                        : JVMTI_ERROR_NONE;
}

jvmtiError Deallocate(jvmtiEnv* /*env*/, unsigned char* memory) {
  std::free(memory);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetPhase(Environment& /*env*/, jvmtiPhase* result) {
  *result = agents::phase;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetVersionNumber(Environment& /*env*/, jint* version) {
  *version = JVMTI_VERSION;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetJLocationFormat(Environment& /*env*/,
                              jvmtiJlocationFormat* format) {
  *format = JVMTI_JLOCATION_JVMBCI;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetErrorName(Environment& /*env*/, jvmtiError error, char** name) {
  switch (error) {
#define TENON_NAME(error)    \
  case error:                \
    *name = NewText(#error); \
    return JVMTI_ERROR_NONE;
    TENON_NAME(JVMTI_ERROR_NONE)
    TENON_NAME(JVMTI_ERROR_INVALID_THREAD)
    TENON_NAME(JVMTI_ERROR_INVALID_THREAD_GROUP)
    TENON_NAME(JVMTI_ERROR_INVALID_PRIORITY)
    TENON_NAME(JVMTI_ERROR_THREAD_NOT_SUSPENDED)
    TENON_NAME(JVMTI_ERROR_THREAD_SUSPENDED)
    TENON_NAME(JVMTI_ERROR_THREAD_NOT_ALIVE)
    TENON_NAME(JVMTI_ERROR_INVALID_OBJECT)
    TENON_NAME(JVMTI_ERROR_INVALID_CLASS)
    TENON_NAME(JVMTI_ERROR_CLASS_NOT_PREPARED)
    TENON_NAME(JVMTI_ERROR_INVALID_METHODID)
    TENON_NAME(JVMTI_ERROR_INVALID_LOCATION)
    TENON_NAME(JVMTI_ERROR_INVALID_FIELDID)
    TENON_NAME(JVMTI_ERROR_INVALID_MODULE)
    TENON_NAME(JVMTI_ERROR_NO_MORE_FRAMES)
    TENON_NAME(JVMTI_ERROR_OPAQUE_FRAME)
    TENON_NAME(JVMTI_ERROR_TYPE_MISMATCH)
    TENON_NAME(JVMTI_ERROR_INVALID_SLOT)
    TENON_NAME(JVMTI_ERROR_DUPLICATE)
    TENON_NAME(JVMTI_ERROR_NOT_FOUND)
    TENON_NAME(JVMTI_ERROR_INVALID_MONITOR)
    TENON_NAME(JVMTI_ERROR_NOT_MONITOR_OWNER)
    TENON_NAME(JVMTI_ERROR_INTERRUPT)
    TENON_NAME(JVMTI_ERROR_INVALID_CLASS_FORMAT)
    TENON_NAME(JVMTI_ERROR_CIRCULAR_CLASS_DEFINITION)
    TENON_NAME(JVMTI_ERROR_FAILS_VERIFICATION)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED)
    TENON_NAME(JVMTI_ERROR_INVALID_TYPESTATE)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_VERSION)
    TENON_NAME(JVMTI_ERROR_NAMES_DONT_MATCH)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED)
    TENON_NAME(JVMTI_ERROR_UNSUPPORTED_OPERATION)
    TENON_NAME(JVMTI_ERROR_UNMODIFIABLE_CLASS)
    TENON_NAME(JVMTI_ERROR_UNMODIFIABLE_MODULE)
    TENON_NAME(JVMTI_ERROR_NOT_AVAILABLE)
    TENON_NAME(JVMTI_ERROR_MUST_POSSESS_CAPABILITY)
    TENON_NAME(JVMTI_ERROR_NULL_POINTER)
    TENON_NAME(JVMTI_ERROR_ABSENT_INFORMATION)
    TENON_NAME(JVMTI_ERROR_INVALID_EVENT_TYPE)
    TENON_NAME(JVMTI_ERROR_ILLEGAL_ARGUMENT)
    TENON_NAME(JVMTI_ERROR_NATIVE_METHOD)
    TENON_NAME(JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED)
    TENON_NAME(JVMTI_ERROR_OUT_OF_MEMORY)
    TENON_NAME(JVMTI_ERROR_ACCESS_DENIED)
    TENON_NAME(JVMTI_ERROR_WRONG_PHASE)
    TENON_NAME(JVMTI_ERROR_INTERNAL)
    TENON_NAME(JVMTI_ERROR_UNATTACHED_THREAD)
    TENON_NAME(JVMTI_ERROR_INVALID_ENVIRONMENT)
#undef TENON_NAME
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

template <typename Info>
jvmtiError GetNoExtensions(Environment& /*env*/, jint* count,
                           Info** extensions) {
  return GiveArray<Info>({}, count, extensions);
}

jvmtiError SetExtensionEventCallback(jvmtiEnv* /*env*/, jint /*index*/,
                                     jvmtiExtensionEvent /*callback*/) {
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;  // No index is an extension's.
}

jvmtiError ReleaseHoldings(const Request& request) {
  debugging::ClearAllOf(request.thread(), request.env);
  DropTagsOf(request.env);
  {
    const MutexLock lock(debugging::records_mutex);
    debugging::EditAllRecords([&](int64_t /*id*/, Record& record) {
      record.uses.erase(&request.env);
    });
  }
  debugging::UpdateWatcher(&request.thread());
  return JVMTI_ERROR_NONE;
}

jvmtiError DisposeEnvironment(Environment& env) {
  env.events = env.thread_events = 0;
  InVm<ReleaseHoldings>(&env);  // It has none in another phase.
  env.is_disposed = true;
  env.capabilities = 0;
  {
    const MutexLock lock(env.mutex);
    env.native_prefixes.clear();
  }
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

// Made at first need, so that a start has none of it to relocate.
const FunctionTable& NewFunctionTable() {
  FunctionTable& table = *new FunctionTable();
  AddCapabilityFunctions(table);
  AddClassFunctions(table);
  AddEnvironmentFunctions(table);
  AddEventFunctions(table);
  AddFrameFunctions(table);
  AddHeapFunctions(table);
  AddJniFunctions(table);
  AddLoaderFunctions(table);
  AddLockFunctions(table);
  AddMemberFunctions(table);
  AddRawMonitorFunctions(table);
  AddSystemFunctions(table);
  AddThreadFunctions(table);
  ListenToVm();
  return table;
}

}  // namespace

void AddEnvironmentFunctions(FunctionTable& table) {
  table.Allocate = Anywhere<Allocate>;
  table.Deallocate = Deallocate;
  table.DisposeEnvironment = Anywhere<DisposeEnvironment>;
  table.GetEnvironmentLocalStorage = Anywhere<GetEnvironmentLocalStorage>;
  table.GetErrorName = Anywhere<GetErrorName>;
  table.GetExtensionEvents = Anywhere<GetNoExtensions<jvmtiExtensionEventInfo>>;
  table.GetExtensionFunctions =
      Anywhere<GetNoExtensions<jvmtiExtensionFunctionInfo>>;
  table.GetJLocationFormat = Anywhere<GetJLocationFormat>;
  table.GetPhase = Anywhere<GetPhase>;
  table.GetThreadLocalStorage = InVm<GetThreadLocalStorage>;
  table.GetVersionNumber = Anywhere<GetVersionNumber>;
  table.SetEnvironmentLocalStorage = Anywhere<SetEnvironmentLocalStorage>;
  table.SetExtensionEventCallback = SetExtensionEventCallback;
  table.SetThreadLocalStorage = InVm<SetThreadLocalStorage>;
}

int32_t NewEnvironment(void** environment, int32_t version) {
  if (version > JVMTI_VERSION) return JNI_EVERSION;
  static const FunctionTable& table = NewFunctionTable();
  *environment = static_cast<jvmtiEnv*>(&Environment::Add(table));
  return JNI_OK;
}

}  // namespace tenon::vm::jvmti
