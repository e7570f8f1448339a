// An upcall invokes a method handle that takes and returns only numbers. One
// that is much used gets machine code, which does what Run does.

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "base/check.h"
#include "vm/classes/dispatch.h"
#include "vm/foreign/linker.h"
#include "vm/foreign/places.h"
#include "vm/foreign/trampolines.h"
#include "vm/jni/c_call.h"
#include "vm/jni/call_stubs.h"
#include "vm/jni/environment.h"
#include "vm/jni/java_vm.h"
#include "vm/jni/upcall_writer.h"
#include "vm/objects/known.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm::foreign {
namespace {

constexpr char kPlaces[] = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";

constinit KnownField<Ref> argument_places(kPlaces, "argRegs");
constinit KnownField<Ref> result_places(kPlaces, "retRegs");
constinit KnownField<Ref> handle_type("java/lang/invoke/MethodHandle", "type");

struct Registers {
  std::array<uint64_t, jni::kFirstStackWord> arguments;
  // rax and rdx, and then xmm0 and xmm1.
  std::array<std::array<uint64_t, 2>, 2> results;
};
static_assert(sizeof(Registers) == 18 * sizeof(uint64_t));

struct Plan : jni::UpcallTarget, jni::CallShape::Upcall {
  std::vector<jni::CallShape::Move> moves;
  Address trampoline;
  jni::Heat heat;
};

// A thread of C's own is attached as a daemon, until it ends.
Thread& AttachedThread() {
  if (Thread* thread = Thread::Current()) return *thread;
  static const pthread_key_t detacher = [] {
    pthread_key_t key;
    TENON_CHECK(pthread_key_create(&key, [](void* vm) {
                  static_cast<JavaVM*>(vm)->DetachCurrentThread();
                }) == 0);
    return key;
  }();
  void* env = nullptr;
  if (jni::TheJavaVm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) {
    // It stops as the attached threads have, so that the exit stays clean.
    while (HasEnded()) pause();
    Fatal("a thread cannot be attached for an upcall: the heap is full");
  }
  pthread_setspecific(detacher, jni::TheJavaVm());
  return *Thread::Current();
}

TENON_RARELY_CALLED void GiveStub(const Plan& plan) {
  const Address stub = jni::StubFor(
      {plan.invoker->argument_slots, plan.invoker->info->result_type,
       plan.moves, static_cast<const jni::CallShape::Upcall&>(plan)});
  if (!stub.is_null()) RedirectTrampoline(plan.trampoline, stub);
}

void Run(Plan& plan, Registers& registers, const uint64_t* stack) {
  Thread& thread = AttachedThread();
  if (thread.state == Thread::State::kRunning) {
    Fatal("a critical downcall has made an upcall");
  }
  const jni::ThrowingScope vm(thread);
  if (plan.heat.Rise(/*may_fence=*/true)) GiveStub(plan);
  alignas(16) std::array<char, jni::kResultBufferSize> buffer = {};
  thread.arguments[0] =
      Slot::Of(jni::Resolve(static_cast<jobject>(plan.handle)));
  for (const auto [word, to] : plan.moves) {
    thread.arguments[to.slot] = Slot::Of(
        word < jni::kFirstStackWord ? registers.arguments[word]
                                    : stack[word - jni::kFirstStackWord]);
  }
  // The callee may close the stub's arena, which frees the plan.
  const std::optional<uint8_t> buffer_slot = plan.result_buffer;
  const std::array<bool, 2> is_vector = plan.is_result_vector;
  if (buffer_slot) thread.arguments[*buffer_slot] = Slot::Of(buffer.data());
  const auto result = CallWithArguments(thread, plan.invoker).As<uint64_t>();
  if (thread.has_exception()) jni::DieOfExceptionInUpcall(thread);
  if (!buffer_slot) {
    registers.results[is_vector[0] ? 1 : 0][0] = result;
    return;
  }
  std::memcpy(&registers.results[is_vector[0] ? 1 : 0][0], buffer.data(),
              sizeof(uint64_t));
  std::memcpy(&registers.results[is_vector[1] ? 1 : 0]
                                [is_vector[0] == is_vector[1] ? 1 : 0],
              &buffer[jni::SizeInBuffer(is_vector[0])], sizeof(uint64_t));
}

void Destroy(const Plan* plan) {
  jni::DeleteGlobalReference(static_cast<jobject>(plan->handle));
  delete plan;
}

// Returns 0 if there is no memory for it.
uint64_t MakeStub(Thread& thread, Handle handle, Ref /*abi*/, Handle places,
                  bool /*needs_result_buffer*/, int64_t /*buffer_size*/) {
  const Local type(thread, handle_type.Get(*handle));
  const std::string descriptor = DescriptorOf(thread, type);
  if (descriptor.empty()) return 0;
  auto* plan = new Plan;
  plan->handle = jni::NewGlobalReference(*handle, jni::ReferenceKind::kGlobal);
  plan->invoker = PolymorphicMethod("invokeBasic", descriptor);
  plan->general_entry =
      Address(reinterpret_cast<uintptr_t>(tenon_upcall_entry));
  std::ranges::copy(KindsOfResult(result_places.Get(*places)),
                    plan->is_result_vector.begin());
  int32_t index = 0;
  uint8_t slot = 1;
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    const Place place =
        PlaceOfArgument(ElementAt(argument_places.Get(*places), index++));
    if (place.kind == Place::Kind::kResultBuffer) {
      plan->result_buffer = slot;
    } else {
      plan->moves.push_back({static_cast<uint16_t>(place.word), {slot}});
    }
    slot += classfile::SlotCount(classfile::TypeOf(parameter));
  }
  const Address trampoline = plan->trampoline = MakeTrampoline(plan);
  if (trampoline.is_null()) Destroy(plan);
  return trampoline.value();
}

bool FreeStub(Thread& /*thread*/, uint64_t stub) {
  Destroy(static_cast<Plan*>(FreeTrampoline(Address(stub))));
  return true;
}

constexpr NativeEntry kLinkerMethods[] = {
    {"registerNatives", DoNothing},
    {"makeUpcallStub", kNative<MakeStub>},
};

constexpr NativeEntry kStubsMethods[] = {
    {"registerNatives", DoNothing},
    {"freeUpcallStub0", kNative<FreeStub>},
};

constexpr NativeClass kClasses[] = {
    {"jdk/internal/foreign/abi/UpcallLinker", kLinkerMethods},
    {"jdk/internal/foreign/abi/UpcallStubs", kStubsMethods},
};

}  // namespace

std::span<const NativeClass> UpcallNatives() { return kClasses; }

// From upcall_entry.S.
extern "C" void tenon_upcall(jni::UpcallTarget* target, void* registers,
                             const uint64_t* stack) {
  Run(*static_cast<Plan*>(target), *static_cast<Registers*>(registers), stack);
}

}  // namespace tenon::vm::foreign
