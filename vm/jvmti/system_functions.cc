// The functions that concern the process: properties, clocks and logs.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/os_thread.h"
#include "vm/jvmti/request.h"
#include "vm/memory/statistics.h"
#include "vm/settings/log_options.h"
#include "vm/settings/options.h"

namespace tenon::vm::jvmti {
namespace {

// They are those that the VM gave Java, as the specification has it.
jvmtiError GetSystemProperties(Environment& /*env*/, jint* count,
                               char*** result) {
  std::vector<char*> keys;
  keys.reserve(options().properties.size());
  for (const auto& [key, value] : options().properties) {
    keys.push_back(NewText(key));
  }
  return GiveArray(keys, count, result);
}

jvmtiError GetSystemProperty(Environment& /*env*/, const char* key,
                             char** result) {
  const std::string* value = options().Property(key);
  if (value == nullptr) return JVMTI_ERROR_NOT_AVAILABLE;
  *result = NewText(*value);
  return JVMTI_ERROR_NONE;
}

// A null value only asks whether it could be set.
jvmtiError SetSystemProperty(Environment& /*env*/, const char* key,
                             const char* value) {
  if (key == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (agents::phase != JVMTI_PHASE_ONLOAD) return JVMTI_ERROR_WRONG_PHASE;
  if (options().Property(key) == nullptr) return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) options().SetProperty(key, value);
  return JVMTI_ERROR_NONE;
}

template <jvmtiTimerKind kind>
jvmtiError DescribeTimer(Environment& /*env*/, jvmtiTimerInfo* info) {
  *info = {.max_value = -1, .kind = kind};
  return JVMTI_ERROR_NONE;
}

jvmtiError GetTime(Environment& /*env*/, jlong* nanoseconds) {
  *nanoseconds = MonotonicNanoseconds();
  return JVMTI_ERROR_NONE;
}

jvmtiError GetAvailableProcessors(Environment& /*env*/, jint* count) {
  *count = AvailableProcessors();
  return JVMTI_ERROR_NONE;
}

jvmtiError ChangeLog(const Request& request, const char* selection) {
  const StoppedWorld stopped(request.thread(), "SetVerbose");
  ConfigureLog(selection);
  memory::RefreshLogs();
  return JVMTI_ERROR_NONE;
}

jvmtiError SetVerboseFlag(Environment& env, jvmtiVerboseFlag flag,
                          jboolean is_on) {
  if (flag == JVMTI_VERBOSE_JNI) return Refuse("JVMTI_VERBOSE_JNI");
  if (flag == JVMTI_VERBOSE_OTHER) {
    return JVMTI_ERROR_NONE;  // There is no other.
  }
  if (flag != JVMTI_VERBOSE_GC && flag != JVMTI_VERBOSE_CLASS) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  const std::string selection = absl::StrCat(
      flag == JVMTI_VERBOSE_GC ? "gc" : "class+load", is_on ? "=info" : "=off");
  if (agents::phase != JVMTI_PHASE_ONLOAD) {
    return InVm<ChangeLog>(&env, selection.c_str());
  }
  ConfigureLog(selection);
  memory::RefreshLogs();
  return JVMTI_ERROR_NONE;
}

}  // namespace

void AddSystemFunctions(FunctionTable& table) {
  table.GetAvailableProcessors = Anywhere<GetAvailableProcessors>;
  table.GetCurrentThreadCpuTimerInfo =
      Anywhere<DescribeTimer<JVMTI_TIMER_TOTAL_CPU>, Can::kGetOwnCpuTime>;
  table.GetSystemProperties = Anywhere<GetSystemProperties>;
  table.GetSystemProperty = Anywhere<GetSystemProperty>;
  table.GetThreadCpuTimerInfo =
      Anywhere<DescribeTimer<JVMTI_TIMER_TOTAL_CPU>, Can::kGetCpuTime>;
  table.GetTime = Anywhere<GetTime>;
  table.GetTimerInfo = Anywhere<DescribeTimer<JVMTI_TIMER_ELAPSED>>;
  table.SetSystemProperty =
      Anywhere<SetSystemProperty, Can::kAlways, Nulls::kAllowed>;
  table.SetVerboseFlag = Anywhere<SetVerboseFlag>;
}

}  // namespace tenon::vm::jvmti
