#include "vm/objects/identity_hash.h"

#include <atomic>

#include "heap/header.h"
#include "modules/module_entry.h"
#include "vm/core/linking_machinery.h"
#include "vm/core/loader.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

using heap::Header;

constexpr uint32_t kGoldenRatio = 0x9e3779b9;

constinit KnownField<int64_t> thread_number("java/lang/Thread", "tid");
constinit KnownClass enum_class("java/lang/Enum");
constinit KnownField<int32_t> enum_ordinal("java/lang/Enum", "ordinal");

uint32_t Scramble(uint32_t bits) {
  constexpr uint64_t kOddConstant = 0x9e3779b97f4a7c15;
  const uint64_t product = (bits + uint64_t{1}) * kOddConstant;
  return static_cast<uint32_t>((product ^ product >> 32) * kOddConstant >> 32);
}

// A 32-bit xorshift generator.
uint32_t DrawFromThread(Thread& thread) {
  uint32_t& state = thread.hash_state;
  if (state == 0) {
    const int64_t number =
        thread.carrier ? thread_number.Get(thread.carrier) : 0;
    state = Scramble(static_cast<uint32_t>(number)) | 1;
  }
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

uint32_t DrawForMachinery() {
  static constinit std::atomic<uint32_t> drawn = 0;
  return Scramble(drawn.fetch_add(1, std::memory_order_relaxed) ^ kGoldenRatio);
}

// Its loader was hashed when the VM first met it.
uint32_t HashOfName(Thread& thread, const Class* klass) {
  const Ref loader = klass->loader->java_object();
  return Scramble(klass->name->hash() +
                  (loader ? IdentityHash(thread, loader) : 0));
}

uint32_t Choose(Thread& thread, Ref object) {
  const Class* klass = object.klass();
  if (klass->shape.kind == Shape::Kind::kMirror) {
    Class* mirrored = ClassOfMirror(object);
    // The names of the library's hidden classes differ from run to run.
    return mirrored->bottom()->is_hidden && mirrored->bottom()->is_jdk
               ? DrawForMachinery()
               : HashOfName(thread, mirrored);
  }
  if (klass->Is(classfile::kAccEnum) && !klass->is_hidden &&
      enum_class.HasInstance(object)) {
    return Scramble(HashOfName(thread, klass) + enum_ordinal.Get(object));
  }
  if (klass->is_jdk && IsLinkingMachinery(klass->name->view())) {
    return DrawForMachinery();
  }
  return DrawFromThread(thread);
}

}  // namespace

int32_t IdentityHash(Thread& thread, Ref object) {
  uint64_t bits = object.header().bits();
  if (Header(bits).hash() == 0) {
    uint32_t hash = Choose(thread, object);
    if (Header(bits).WithHash(hash).hash() == 0) hash = 1;
    while (Header(bits).hash() == 0) {
      const uint64_t hashed = Header(bits).WithHash(hash).bits();
      if (object.header_word().compare_exchange_strong(bits, hashed)) {
        bits = hashed;
      }
    }
  }
  return static_cast<int32_t>(Header(bits).hash());
}

void RestartIdentityHashes(Thread& thread) { thread.hash_state = kGoldenRatio; }

}  // namespace tenon::vm
