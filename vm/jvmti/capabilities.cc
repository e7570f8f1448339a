#include "vm/jvmti/capabilities.h"

#include <atomic>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "vm/compiler/debugging.h"
#include "vm/core/method_code.h"
#include "vm/jni/native_prefixes.h"
#include "vm/jvmti/request.h"

namespace tenon::vm::jvmti {
namespace {

using agents::Bits;

constexpr uint64_t kAll = Bits(Can::kAlways) - 1;

constexpr std::pair<Can, const char*> kAbsent[] = {
    {Can::kSeeNativeBindings, "can_generate_native_method_bind_events"},
    {Can::kStartEarly, "can_generate_early_vmstart"},
    {Can::kHookEarlyClasses, "can_generate_early_class_hook_events"},
};

// These change what the compiler and the collector may assume, so they must be
// asked for before any Java runs, by some agent.
constexpr uint64_t kForVariables = Bits(Can::kAccessLocals, Can::kPopFrame);
constexpr uint64_t kForCode =
    Bits(Can::kSeeBreakpoints, Can::kWatchAccesses, Can::kWatchModifications,
         Can::kSeeExceptions);
constinit std::atomic<uint64_t> too_late = kForVariables | kForCode;

// They all lie in the first word.
uint64_t BitsOf(const jvmtiCapabilities& capabilities) {
  uint64_t bits = 0;
  std::memcpy(&bits, &capabilities, sizeof(bits));
  return bits & kAll;
}

jvmtiError Give(uint64_t bits, jvmtiCapabilities* result) {
  std::memset(result, 0, sizeof(*result));
  std::memcpy(result, &bits, sizeof(bits));
  return JVMTI_ERROR_NONE;
}

uint64_t PotentialOf(const Environment& env) {
  uint64_t bits = kAll;
  for (const auto& [absent, name] : kAbsent) bits &= ~Bits(absent);
  if (agents::phase != JVMTI_PHASE_ONLOAD) bits &= ~too_late;
  // A thread has one state of suspension, so only one agent may have the say.
  agents::ForEachEnvironment([&](const Environment& other) {
    if (&other != &env && other.Has(Can::kSuspend)) {
      bits &= ~Bits(Can::kSuspend);
    }
  });
  return bits;
}

jvmtiError GetPotentialCapabilities(Environment& env,
                                    jvmtiCapabilities* result) {
  return Give(PotentialOf(env), result);
}

jvmtiError GetCapabilities(Environment& env, jvmtiCapabilities* result) {
  return Give(env.capabilities, result);
}

jvmtiError AddCapabilities(Environment& env, const jvmtiCapabilities* given) {
  const uint64_t wanted = BitsOf(*given);
  for (const auto& [absent, name] : kAbsent) {
    if ((wanted & Bits(absent)) != 0) Refuse(name);
  }
  if ((wanted & ~PotentialOf(env)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  if ((wanted & too_late) != 0) {
    compiler::ExpectDebugger();
    frames_keep_variables |= (wanted & kForVariables) != 0;
    too_late = frames_keep_variables ? 0 : kForVariables;
  }
  env.capabilities |= wanted;
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

jvmtiError RelinquishCapabilities(Environment& env,
                                  const jvmtiCapabilities* given) {
  env.capabilities &= ~BitsOf(*given);
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

jvmtiError SetNativeMethodPrefixes(Environment& env, jint count,
                                   char** prefixes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && prefixes == nullptr) return JVMTI_ERROR_NULL_POINTER;
  {
    const MutexLock lock(env.mutex);
    env.native_prefixes.assign(prefixes, prefixes + count);
  }
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

jvmtiError SetNativeMethodPrefix(Environment& env, const char* prefix) {
  char* only = const_cast<char*>(prefix);
  return SetNativeMethodPrefixes(env, prefix != nullptr ? 1 : 0, &only);
}

}  // namespace

void PublishNativePrefixes() {
  static constinit Mutex publishing;
  const MutexLock one_at_a_time(publishing);
  std::vector<std::string> all;
  for (const bool retransformers : {false, true}) {
    agents::ForEachEnvironment([&](Environment& env) {
      if (env.Has(Can::kRetransformClasses) != retransformers) return;
      const MutexLock lock(env.mutex);
      all.insert(all.end(), env.native_prefixes.begin(),
                 env.native_prefixes.end());
    });
  }
  jni::SetNativePrefixes(std::move(all));
}

void AddCapabilityFunctions(FunctionTable& table) {
  table.AddCapabilities = Anywhere<AddCapabilities>;
  table.GetCapabilities = Anywhere<GetCapabilities>;
  table.GetPotentialCapabilities = Anywhere<GetPotentialCapabilities>;
  table.RelinquishCapabilities = Anywhere<RelinquishCapabilities>;
  table.SetNativeMethodPrefix =
      Anywhere<SetNativeMethodPrefix, Can::kSetNativePrefix, Nulls::kAllowed>;
  table.SetNativeMethodPrefixes =
      Anywhere<SetNativeMethodPrefixes, Can::kSetNativePrefix, Nulls::kAllowed>;
}

}  // namespace tenon::vm::jvmti
