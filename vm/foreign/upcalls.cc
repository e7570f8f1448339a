// An upcall invokes a method handle that takes and returns only numbers.

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstring>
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

struct Upcall {
  struct Move {
    Place from;
    size_t slot;
  };

  jobject handle;
  Method* invoker;
  std::vector<bool> result_kinds;
  std::vector<Move> moves = {};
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

void Run(const Upcall& upcall, Registers& registers, const uint64_t* stack) {
  Thread& thread = AttachedThread();
  if (thread.state == Thread::State::kRunning) {
    Fatal("a critical downcall has made an upcall");
  }
  const jni::ThrowingScope vm(thread);
  alignas(16) std::array<char, 32> buffer = {};
  thread.arguments[0] = Slot::Of(jni::Resolve(upcall.handle));
  for (const auto& [from, slot] : upcall.moves) {
    thread.arguments[slot] =
        from.kind == Place::Kind::kResultBuffer ? Slot::Of(buffer.data())
        : from.word < jni::kFirstStackWord
            ? Slot::Of(registers.arguments[from.word])
            : Slot::Of(stack[from.word - jni::kFirstStackWord]);
  }
  // The callee may close the stub's arena, which frees `upcall`.
  const size_t count = upcall.result_kinds.size();
  std::array<bool, 2> is_vector = {};
  std::ranges::copy(upcall.result_kinds, is_vector.begin());
  const auto result = CallWithArguments(thread, upcall.invoker).As<uint64_t>();
  // Java ends the VM for what the target throws. This came before or after it.
  if (thread.has_exception()) {
    Fatal("an upcall cannot pass %s on to native code",
          thread.exception.klass()->ExternalName().c_str());
  }
  if (count < 2) {
    registers.results[is_vector[0] ? 1 : 0][0] = result;
    return;
  }
  std::memcpy(&registers.results[is_vector[0] ? 1 : 0][0], buffer.data(),
              sizeof(uint64_t));
  std::memcpy(&registers.results[is_vector[1] ? 1 : 0]
                                [is_vector[0] == is_vector[1] ? 1 : 0],
              &buffer[jni::SizeInBuffer(is_vector[0])], sizeof(uint64_t));
}

void Destroy(const Upcall* upcall) {
  jni::DeleteGlobalReference(upcall->handle);
  delete upcall;
}

// Returns 0 if there is no memory for it.
uint64_t MakeStub(Thread& thread, Handle handle, Ref /*abi*/, Handle places,
                  bool /*needs_result_buffer*/, int64_t /*buffer_size*/) {
  const Local type(thread, handle_type.Get(*handle));
  const std::string descriptor = DescriptorOf(thread, type);
  if (descriptor.empty()) return 0;
  auto* upcall =
      new Upcall{jni::NewGlobalReference(*handle, jni::ReferenceKind::kGlobal),
                 PolymorphicMethod("invokeBasic", descriptor),
                 KindsOfResult(result_places.Get(*places))};
  int32_t index = 0;
  size_t slot = 1;
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    upcall->moves.push_back(
        {PlaceOfArgument(ElementAt(argument_places.Get(*places), index++)),
         slot});
    slot += classfile::SlotCount(classfile::TypeOf(parameter));
  }
  const Address trampoline = MakeTrampoline(upcall);
  if (trampoline.is_null()) Destroy(upcall);
  return trampoline.value();
}

bool FreeStub(Thread& /*thread*/, uint64_t stub) {
  Destroy(static_cast<Upcall*>(FreeTrampoline(Address(stub))));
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
extern "C" void tenon_upcall(const void* upcall, void* registers,
                             const uint64_t* stack) {
  Run(*static_cast<const Upcall*>(upcall), *static_cast<Registers*>(registers),
      stack);
}

}  // namespace tenon::vm::foreign
