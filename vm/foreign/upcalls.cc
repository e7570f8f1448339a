// An upcall invokes a method handle that takes and returns only numbers.

#include <pthread.h>
#include <unistd.h>

#include <array>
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

// The frame of tenon_upcall_entry is an array of words: the argument registers,
// these, its link, and then the arguments on the stack.
constexpr size_t kFirstResult = jni::kFirstStackWord;  // rax, rdx, xmm0, xmm1
constexpr size_t kFirstVectorResult = kFirstResult + 2;
constexpr size_t kFirstOnStack = kFirstVectorResult + 2 + 2;
// Until the call, this one has the address of the buffer for the result.
constexpr size_t kBufferWord = kFirstResult;

// Where each register of a result goes in that frame.
struct Results {
  explicit Results(const std::vector<bool>& are_vectors)
      : is_pair(are_vectors.size() == 2) {
    const bool first_is_vector = !are_vectors.empty() && are_vectors[0];
    first = first_is_vector ? kFirstVectorResult : kFirstResult;
    if (!is_pair) return;
    second = (are_vectors[1] ? kFirstVectorResult : kFirstResult) +
             (are_vectors[1] == first_is_vector ? 1 : 0);
    second_in_buffer = jni::SizeInBuffer(first_is_vector) / sizeof(uint64_t);
  }

  bool is_pair;
  uint8_t first = 0;
  uint8_t second = 0;
  uint8_t second_in_buffer = 0;
};

struct Upcall {
  struct Move {
    uint16_t word;
    uint16_t slot;
  };

  jobject handle;
  Method* invoker;
  Results results;
  std::vector<Move> moves = {};
};

uint16_t WordInFrame(Place place) {
  if (place.kind == Place::Kind::kResultBuffer) return kBufferWord;
  return place.word < jni::kFirstStackWord
             ? place.word
             : place.word - jni::kFirstStackWord + kFirstOnStack;
}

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

void Run(const Upcall& upcall, uint64_t* words) {
  Thread& thread = AttachedThread();
  if (thread.state == Thread::State::kRunning) {
    Fatal("a critical downcall has made an upcall");
  }
  const jni::ThrowingScope vm(thread);
  alignas(16) std::array<uint64_t, 4> buffer = {};
  words[kBufferWord] = Address(buffer.data()).value();
  thread.arguments[0] = Slot::Of(jni::Resolve(upcall.handle));
#pragma clang loop unroll(disable)
  for (const auto [word, slot] : upcall.moves) {
    thread.arguments[slot] = Slot::Of(words[word]);
  }
  // The callee may close the stub's arena, which frees `upcall`.
  const Results results = upcall.results;
  const auto result = CallWithArguments(thread, upcall.invoker).As<uint64_t>();
  // Java ends the VM for what the target throws. This came before or after it.
  if (thread.has_exception()) {
    Fatal("an upcall cannot pass %s on to native code",
          thread.exception.klass()->ExternalName().c_str());
  }
  words[results.first] = results.is_pair ? buffer[0] : result;
  if (results.is_pair) words[results.second] = buffer[results.second_in_buffer];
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
                 Results(KindsOfResult(result_places.Get(*places)))};
  int32_t index = 0;
  uint16_t slot = 1;
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    upcall->moves.push_back({WordInFrame(PlaceOfArgument(ElementAt(
                                 argument_places.Get(*places), index++))),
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
extern "C" void tenon_upcall(const void* upcall, uint64_t* words) {
  Run(*static_cast<const Upcall*>(upcall), words);
}

}  // namespace tenon::vm::foreign
