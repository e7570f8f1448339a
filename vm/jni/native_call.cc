// The System V convention passes the first six integers and the first eight
// floating-point values in registers, each kind counted by itself, and the rest
// on the stack in order. A callee ignores whatever it did not ask for. So a
// call with every argument register filled, and a large enough struct by value
// after them, suits any function; and a struct of an integer and a double
// receives either kind of result. No machine code is needed: only a plan, made
// once for each method, of which slot goes to which word.

#include "vm/jni/native_call.h"

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "vm/core/class_loading.h"
#include "vm/core/monitors.h"
#include "vm/jni/environment.h"

namespace tenon::vm::jni {
namespace {

// The words of a call: integer registers, vector registers, stack.
constexpr size_t kEnvironmentWord = 0;
constexpr size_t kReceiverWord = 1;
constexpr size_t kFirstVectorWord = 6;
constexpr size_t kFirstStackWord = kFirstVectorWord + 8;

constexpr size_t kFewStackWords = 8;
constexpr size_t kMostStackWords = Thread::kMaxArgumentSlots;

struct Move {
  uint16_t word;
  uint8_t slot;
  bool is_reference;
};

struct Plan {
  void* function;
  std::span<const Move> moves;
  size_t stack_words;
};

struct RawResult {
  uint64_t integer;  // rax
  double vector;     // xmm0
};

Plan* MakePlan(Method* method, void* function) {
  std::array<Move, Thread::kMaxArgumentSlots> moves;
  size_t count = 0;
  uint8_t slot = 0;
  if (!method->is_static()) moves[count++] = {kReceiverWord, slot++, true};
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
    moves[count++] = {(*next)++, slot, type == BasicType::kReference};
    slot += classfile::SlotCount(type);
  }
  Arena& arena = method->holder->loader->arena;
  return arena.New<Plan>(function, arena.Copy(std::span(moves.data(), count)),
                         next_on_stack - kFirstStackWord);
}

template <typename... Stack>
RawResult CallWithWords(void* function, const uint64_t* words,
                        const Stack&... stack) {
  using I = uint64_t;
  using V = double;
  const auto vector = [words](size_t i) {
    return std::bit_cast<V>(words[kFirstVectorWord + i]);
  };
  return reinterpret_cast<RawResult (*)(I, I, I, I, I, I, V, V, V, V, V, V, V,
                                        V, Stack...)>(function)(
      words[0], words[1], words[2], words[3], words[4], words[5], vector(0),
      vector(1), vector(2), vector(3), vector(4), vector(5), vector(6),
      vector(7), stack...);
}

// C leaves the bits above a narrow result unspecified.
Slot ToJava(BasicType type, RawResult raw) {
  switch (type) {
    case BasicType::kBoolean:
      return Slot::Of(static_cast<jboolean>(raw.integer) != JNI_FALSE);
    case BasicType::kByte:
      return Slot::Of(static_cast<jbyte>(raw.integer));
    case BasicType::kChar:
      return Slot::Of(static_cast<jchar>(raw.integer));
    case BasicType::kShort:
      return Slot::Of(static_cast<jshort>(raw.integer));
    case BasicType::kFloat:
    case BasicType::kDouble:
      return Slot::Of(raw.vector);
    case BasicType::kReference:
      return Slot::Of(Resolve(reinterpret_cast<jobject>(raw.integer)));
    default:
      return Slot::Of(raw.integer);
  }
}

// A reference argument needs no copy: its slot serves as the local reference.
template <size_t stack_words>
Slot CallUnlocked(Thread& thread, Method* method, Slot* arguments) {
  const Plan& plan =
      *static_cast<Plan*>(method->native_data.load(std::memory_order_acquire));
  Environment& environment = Environment::Of(thread);
  const LocalReferences::Mark mark = environment.locals.Enter();

  std::array<uint64_t, kFirstStackWord + stack_words> words = {};
  words[kEnvironmentWord] =
      reinterpret_cast<uintptr_t>(static_cast<JNIEnv*>(&environment));
  if (method->is_static()) {
    words[kReceiverWord] = reinterpret_cast<uintptr_t>(
        environment.locals.Add(MirrorOf(method->holder)));
  }
  for (const Move& move : plan.moves) {
    Slot& slot = arguments[move.slot];
    if (!move.is_reference) {
      words[move.word] = slot.As<uint64_t>();
    } else if (slot.As<Ref>()) {
      words[move.word] = reinterpret_cast<uintptr_t>(slot.reference());
    }
  }

  RawResult raw;
  {
    const SafeScope safe(thread);
    if constexpr (stack_words == 0) {
      raw = CallWithWords(plan.function, words.data());
    } else {
      std::array<uint64_t, stack_words> stack;
      std::memcpy(stack.data(), &words[kFirstStackWord], sizeof(stack));
      raw = CallWithWords(plan.function, words.data(), stack);
    }
  }

  const Slot result =
      thread.has_exception() ? Slot() : ToJava(method->info->result_type, raw);
  environment.locals.Leave(mark);
  return result;
}

template <size_t stack_words>
Slot CallLocked(Thread& thread, Method* method, Slot* arguments) {
  const Local monitor(thread, method->is_static() ? MirrorOf(method->holder)
                                                  : arguments[0].As<Ref>());
  LockObject(thread, *monitor);
  const Slot result = CallUnlocked<stack_words>(thread, method, arguments);
  UnlockNewest(thread, 1);
  return result;
}

template <size_t stack_words>
NativeFunction CallerOf(const Method* method) {
  return method->Is(classfile::kAccSynchronized) ? CallLocked<stack_words>
                                                 : CallUnlocked<stack_words>;
}

}  // namespace

void SetJniFunction(Method* method, void* function) {
  NativeFunction caller = nullptr;
  // A call that has read the old caller still finds a plan that suits it.
  if (function != nullptr) {
    Plan* plan = MakePlan(method, function);
    method->native_data.store(plan, std::memory_order_release);
    caller = plan->stack_words == 0 ? CallerOf<0>(method)
             : plan->stack_words <= kFewStackWords
                 ? CallerOf<kFewStackWords>(method)
                 : CallerOf<kMostStackWords>(method);
  }
  method->native_function.store(caller, std::memory_order_release);
}

}  // namespace tenon::vm::jni
