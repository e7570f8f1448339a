#include "vm/jni/native_call.h"

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "base/float_mode.h"
#include "base/mutex.h"
#include "vm/classes/class_builder.h"
#include "vm/core/class_group.h"
#include "vm/core/safepoints.h"
#include "vm/core/stubs.h"
#include "vm/jni/c_call.h"
#include "vm/jni/call_stubs.h"
#include "vm/jni/checks.h"
#include "vm/jni/environment.h"
#include "vm/locks/monitors.h"
#include "vm/settings/host.h"

namespace tenon::vm::jni {
namespace {

constexpr uint16_t kEnvironmentWord = 0;
constexpr uint16_t kReceiverWord = 1;

// A method has one, however often it is bound.
struct Plan : JniTarget {
  BasicType result_type;
  // By word. One that the function does not take is filled from slot 0, which
  // is in the frame whether or not the method has arguments.
  const Source* sources;
  Heat heat = {};
};

// Keeps a stub from being installed in a method that is being unbound.
constinit Mutex entry_mutex;

// Those of the parameters.
std::vector<CallShape::Move> MovesOf(const Method* method) {
  std::vector<CallShape::Move> moves;
  uint8_t slot = method->is_static() ? 0 : 1;
  uint16_t next_integer = kReceiverWord + 1;
  uint16_t next_vector = kFirstVectorWord;
  uint16_t next_on_stack = kFirstStackWord;
  for (const std::string_view parameter :
       classfile::Parameters(method->descriptor->view())) {
    const BasicType type = classfile::TypeOf(parameter);
    uint16_t* next = &next_on_stack;
    if (type == BasicType::kFloat || type == BasicType::kDouble) {
      if (next_vector < kFirstStackWord) next = &next_vector;
    } else if (next_integer < kFirstVectorWord) {
      next = &next_integer;
    }
    moves.push_back(
        {(*next)++,
         {slot, type == BasicType::kReference ? Source::Kind::kHandle
                                              : Source::Kind::kBits}});
    slot += classfile::SlotCount(type);
  }
  return moves;
}

// That class runs JNI_OnLoad and JNI_OnUnload.
bool MustResetFloatMode(const Method* method) {
  return host_options().restore_float_mode ||
         method->holder->name->view() == "jdk/internal/loader/NativeLibraries";
}

TENON_RARELY_CALLED void GiveStub(Method* method, Plan& plan) {
  if (MustResetFloatMode(method)) return;
  const CallShape shape = {
      method->argument_slots, plan.result_type, MovesOf(method),
      CallShape::Jni{method->is_static(),
                     method->Is(classfile::kAccSynchronized)}};
  const Address stub = StubFor(shape);
  if (stub.is_null()) return;
  const MutexLock lock(entry_mutex);
  if (method->native_function != nullptr) OfferEntry(*method, stub);
  // Redefining the class takes the stub away.
  plan.heat.Restart();
}

// C leaves the bits above a narrow result unspecified.
[[gnu::always_inline]] inline Slot ToJava(BasicType type, MixedResult raw) {
  if (type == BasicType::kInt || type == BasicType::kLong ||
      type == BasicType::kVoid) [[likely]] {
    return Slot::Of(raw.first);
  }
  switch (type) {
    case BasicType::kBoolean:
      return Slot::Of(static_cast<jboolean>(raw.first) != JNI_FALSE);
    case BasicType::kByte:
      return Slot::Of(static_cast<jbyte>(raw.first));
    case BasicType::kChar:
      return Slot::Of(static_cast<jchar>(raw.first));
    case BasicType::kShort:
      return Slot::Of(static_cast<jshort>(raw.first));
    case BasicType::kReference:
      return Slot::Of(Resolve(reinterpret_cast<jobject>(raw.first)));
    default:
      return Slot::Of(raw.second);
  }
}

// A reference argument needs no copy: its slot serves as the local reference.
template <size_t size, bool has_references>
Slot CallUnlocked(Thread& thread, Method* method, Slot* arguments) {
  Plan& plan =
      *static_cast<Plan*>(method->native_data.load(std::memory_order_acquire));
  if (plan.heat.Rise(/*may_fence=*/true)) GiveStub(method, plan);
  Environment& environment = Environment::Of(thread);
  const LocalReferences::Mark mark = environment.locals.Enter();

  std::array<uint64_t, size> words;
  words[kEnvironmentWord] =
      reinterpret_cast<uintptr_t>(static_cast<JNIEnv*>(&environment));
  words[kReceiverWord] = plan.receiver != nullptr
                             ? reinterpret_cast<uintptr_t>(plan.receiver)
                             : reinterpret_cast<uintptr_t>(arguments);
  for (size_t i = kReceiverWord + 1; i < size; ++i) {
    Slot& slot = arguments[plan.sources[i].slot];
    words[i] = slot.As<uint64_t>();
    if (has_references && plan.sources[i].kind == Source::Kind::kHandle &&
        slot.As<Ref>()) {
      words[i] = reinterpret_cast<uintptr_t>(slot.reference());
    }
  }

  thread.BecomeSafe();
  const auto raw =
      CallC<MixedResult>(plan.function.load(std::memory_order_relaxed), words);
  ReturnFromC(thread);
  const Slot result =
      thread.has_exception() ? Slot() : ToJava(plan.result_type, raw);
  environment.locals.Leave(mark);
  return result;
}

template <size_t size>
Slot CallLocked(Thread& thread, Method* method, Slot* arguments) {
  const Local monitor(thread, method->is_static() ? MirrorOf(method->holder)
                                                  : arguments[0].As<Ref>());
  LockObject(thread, *monitor);
  const Slot result = CallUnlocked<size, true>(thread, method, arguments);
  UnlockNewest(thread, 1);
  return result;
}

template <NativeFunction call>
Slot CallAndResetFloatMode(Thread& thread, Method* method, Slot* arguments) {
  const Slot result = call(thread, method, arguments);
  EnsureStandardFloatMode();
  // -XX:+CheckJNICalls implies -XX:+RestoreMXCSROnJNICalls, and so comes here.
  if (checks_calls) NoteReturnFromNativeMethod();
  return result;
}

}  // namespace

// A call that has read the old caller still finds a plan that suits it.
void SetJniFunction(Method* method, void* function) {
  if (function == nullptr) {
    const MutexLock lock(entry_mutex);
    method->native_function.store(nullptr, std::memory_order_release);
    if (method->native_data != nullptr) {
      method->entry_offset = EntryOffsetOf(tenon_native_entry);
    }
    return;
  }
  std::array<Source, kMostWords> sources;
  size_t words = 0;
  bool has_references = false;
  for (const auto [word, source] : MovesOf(method)) {
    sources[word] = source;
    words = std::max<size_t>(words, word + 1);
    has_references |= source.kind == Source::Kind::kHandle;
  }
  const NativeFunction caller = WithCallSize(words, [&](auto size) {
    if (void* plan = method->native_data.load(std::memory_order_acquire)) {
      static_cast<Plan*>(plan)->function = function;
    } else {
      Arena& arena = method->holder->group->arena;
      method->native_data.store(
          new (arena.Allocate(Bytes(sizeof(Plan))))
              Plan{{function, method->is_static()
                                  ? BorrowRoot(method->holder->mirror)
                                  : nullptr},
                   method->info->result_type,
                   arena.Copy(std::span(sources.data(), size)).data()},
          std::memory_order_release);
    }
    const bool is_locked = method->Is(classfile::kAccSynchronized);
    if (MustResetFloatMode(method)) {
      return is_locked ? &CallAndResetFloatMode<CallLocked<size>>
                       : &CallAndResetFloatMode<CallUnlocked<size, true>>;
    }
    if (is_locked) return &CallLocked<size>;
    return has_references ? &CallUnlocked<size, true>
                          : &CallUnlocked<size, false>;
  });
  method->native_function.store(caller, std::memory_order_release);
}

}  // namespace tenon::vm::jni
