#include "vm/debugging/posting.h"

#include <cstring>

namespace tenon::vm::debugging {

bool Wants(const Environment& env, jvmtiEvent event, const Thread& thread) {
  const uint64_t bit = agents::Bits(event);
  if (((env.events | env.thread_events) & bit) == 0 ||
      agents::phase != JVMTI_PHASE_LIVE || !thread.carrier) {
    return false;
  }
  bool is_wanted = env.Wants(event);
  if (is_wanted) return true;
  ReadRecord(ThreadKey::RunningOn(thread), [&](const Record& record) {
    const auto use = record.uses.find(&env);
    is_wanted = use != record.uses.end() && (use->second.events & bit) != 0;
  });
  return is_wanted;
}

bool AnyWants(jvmtiEvent event, const Thread& thread) {
  bool is_wanted = false;
  agents::ForEachEnvironment([&](const Environment& env) {
    is_wanted = is_wanted || Wants(env, event, thread);
  });
  return is_wanted;
}

jvalue internal::ForC(agents::Upcall& upcall, const Thread& /*thread*/,
                      TypedValue typed) {
  if (typed.type == BasicType::kReference) {
    return {.l = upcall.Give(typed.value->As<Ref>())};
  }
  jvalue result = {.j = 0};
  if (typed.type != BasicType::kVoid) {
    std::memcpy(&result, typed.value, SizeOf(typed.type));
  }
  return result;
}

}  // namespace tenon::vm::debugging
