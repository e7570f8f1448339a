#include "vm/jni/native_call.h"

#include <array>
#include <atomic>
#include <span>

#include "base/float_mode.h"
#include "vm/core/class_group.h"
#include "vm/core/safepoints.h"
#include "vm/jni/c_call.h"
#include "vm/jni/environment.h"
#include "vm/locks/monitors.h"
#include "vm/settings/host.h"

namespace tenon::vm::jni {
namespace {

constexpr size_t kEnvironmentWord = 0;
constexpr size_t kReceiverWord = 1;

// A word that the function does not take is filled from slot 0, which is in the
// frame whether or not the method has arguments.
struct Source {
  uint8_t slot = 0;
  bool is_reference = false;
};

// A method has one, however often it is bound.
struct Plan {
  std::atomic<void*> function;
  jobject receiver;  // The class of a static method, or null.
  BasicType result_type;
  const Source* sources;  // By word.
};

// Returns the number of words.
size_t AssignWords(const Method* method, std::span<Source> sources) {
  uint8_t slot = method->is_static() ? 0 : 1;
  size_t next_integer = kReceiverWord + 1;
  size_t next_vector = kFirstVectorWord;
  size_t next_on_stack = kFirstStackWord;
  size_t count = 0;
  for (const std::string_view parameter :
       classfile::Parameters(method->descriptor->view())) {
    const BasicType type = classfile::TypeOf(parameter);
    size_t* next = &next_on_stack;
    if (type == BasicType::kFloat || type == BasicType::kDouble) {
      if (next_vector < kFirstStackWord) next = &next_vector;
    } else if (next_integer < kFirstVectorWord) {
      next = &next_integer;
    }
    sources[(*next)++] = {slot, type == BasicType::kReference};
    count = std::max(count, *next);
    slot += classfile::SlotCount(type);
  }
  return count;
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
  const Plan& plan =
      *static_cast<Plan*>(method->native_data.load(std::memory_order_acquire));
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
    if (has_references && plan.sources[i].is_reference && slot.As<Ref>()) {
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
  return result;
}

// That class runs JNI_OnLoad and JNI_OnUnload.
bool MustResetFloatMode(const Method* method) {
  return host_options().restore_float_mode ||
         method->holder->name->view() == "jdk/internal/loader/NativeLibraries";
}

}  // namespace

// A call that has read the old caller still finds a plan that suits it.
void SetJniFunction(Method* method, void* function) {
  if (function == nullptr) {
    method->native_function.store(nullptr, std::memory_order_release);
    return;
  }
  std::array<Source, kMostWords> sources;
  const size_t words = AssignWords(method, sources);
  const bool has_references =
      std::ranges::any_of(sources, &Source::is_reference);
  const NativeFunction caller = WithCallSize(words, [&](auto size) {
    if (void* plan = method->native_data.load(std::memory_order_acquire)) {
      static_cast<Plan*>(plan)->function = function;
    } else {
      Arena& arena = method->holder->group->arena;
      method->native_data.store(
          arena.New<Plan>(function,
                          method->is_static()
                              ? BorrowRoot(method->holder->mirror)
                              : nullptr,
                          method->info->result_type,
                          arena.Copy(std::span(sources.data(), size)).data()),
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
