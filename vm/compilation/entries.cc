#include "vm/compilation/entries.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/check.h"
#include "base/mutex.h"
#include "base/units.h"
#include "jit/handles.h"
#include "vm/classes/access.h"
#include "vm/classes/dispatch.h"
#include "vm/compilation/code.h"
#include "vm/compilation/frames.h"
#include "vm/compilation/options.h"
#include "vm/compilation/policy.h"
#include "vm/compilation/routines.h"
#include "vm/compiler/compiler.h"
#include "vm/continuations/blocking.h"
#include "vm/core/class_group.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/locks/monitors.h"
#include "vm/math/exponentials.h"
#include "vm/memory/memory.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"
#include "vm/objects/steps.h"

namespace tenon::vm::compiler {
namespace {

// See `jit::Datum`.
struct InlineCache {
  static constexpr uint32_t kClaimed = UINT32_MAX;  // No class has this index.

  alignas(uint64_t) std::atomic<uint32_t> class_index;
  Method* method;
};

// Slow paths come often, but not too often, and in all sorts of places.
void StressLazyDeoptimization(Thread& thread) {
  if (options().deoptimize_a_lot) {
    DeoptimizeOnReturn(thread, [](const Code&) { return true; });
  }
}

Ref NewSmall(Thread& thread, const Class* klass, int32_t length) {
  const Ref object = TryNew(thread, klass, length);
  if (!object) OnAllocationFailed(thread);
  return object;
}

// Each has the name of its `jit::Entry`.
namespace entry {

void Poll(Thread& thread) {
  OnCompiledPoll(thread);
  thread.Poll();
}

Ref NewInstance(Thread& thread, Class* klass) {
  StressLazyDeoptimization(thread);
  return NewSmall(thread, klass, 0);
}

Ref NewArray(Thread& thread, Class* klass, int32_t length) {
  StressLazyDeoptimization(thread);
  return length >= 0 && length <= jit::kMaxVirtualLength
             ? NewSmall(thread, klass, length)
             : vm::NewArray(thread, klass, length);
}

Ref NewMultiArray(Thread& thread, Class* klass, Ref lengths) {
  const std::span<const int32_t> movable = lengths.Elements<int32_t>();
  return vm::NewMultiArray(thread, klass,
                           std::vector(movable.begin(), movable.end()));
}

void MonitorEnter(Thread& thread, Ref object) {
  StressLazyDeoptimization(thread);
  continuations::LockObjectForFrame(thread, object);
}

void Throw(Thread& thread, Ref exception) { thread.exception = exception; }

void ThrowNullPointer(Thread& thread) {
  vm::Throw(thread, Throwable::kNullPointerException);
}

void ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length) {
  vm::ThrowIndexOutOfBounds(thread, index, length);
}

void ThrowClassCast(Thread& thread, Ref object, Class* klass) {
  vm::ThrowClassCast(thread, object.klass(), klass);
}

void ThrowArrayStore(Thread& thread, Ref value) {
  vm::ThrowArrayStore(thread, value.klass());
}

void ThrowDivisionByZero(Thread& thread) { vm::ThrowDivisionByZero(thread); }

void ThrowNegativeSize(Thread& thread, int32_t length) {
  ThrowFormatted(thread, Throwable::kNegativeArraySizeException, "%d", length);
}

void WakeContender(Thread& thread, Ref object) {
  vm::WakeContender(thread, object);
}

// Each element is checked as it is stored, since others may write the source.
bool CopyIfInstances(Ref from, int32_t from_index, Ref to, int32_t to_index,
                     int32_t length) {
  const Class* wanted = to.klass()->component;
  for (int32_t i = 0; i < length; ++i) {
    const Ref element = ElementAt(from, from_index + i);
    if (element && !element.klass()->IsSubtypeOf(wanted)) return false;
    SetElement(to, to_index + i, element);
  }
  return true;
}

// Returns 0 to have System.arraycopy do it all: if it would throw, or would
// take too long without a poll.
int32_t CopyArray(Ref from, int32_t from_index, Ref to, int32_t to_index,
                  int32_t length) {
  if (!from || !to) return 0;
  const Class* from_class = from.klass();
  const Class* to_class = to.klass();
  const Shape& shape = from_class->shape;
  const bool primitives =
      from_class == to_class && shape.kind == Shape::Kind::kPrimitiveArray;
  if (!primitives && (shape.kind != Shape::Kind::kReferenceArray ||
                      shape.kind != to_class->shape.kind)) {
    return 0;
  }
  if ((from_index | to_index | length) < 0 ||
      length > from.length() - from_index || length > to.length() - to_index ||
      static_cast<size_t>(length) > ElementsPerStep(shape)) {
    return 0;
  }
  const auto bytes = [&](int32_t count) {
    return static_cast<size_t>(count) << shape.element_shift;
  };
  if (primitives) {
    std::memmove(&to.At<char>(shape.size + bytes(to_index)),
                 &from.At<char>(shape.size + bytes(from_index)), bytes(length));
    return 1;
  }
  if (from_class != to_class && !from_class->IsSubtypeOf(to_class)) {
    return CopyIfInstances(from, from_index, to, to_index, length) ? 1 : 0;
  }
  memory::CopyReferences(from.Elements<HeapSlot>().data() + from_index,
                         to.Elements<HeapSlot>().data() + to_index, length);
  return 1;
}

// For between one word and two, which then overlap.
template <typename Word>
void MoveTwo(char* to, const char* from, size_t count) {
  Word first;
  Word last;
  std::memcpy(&first, from, sizeof(Word));
  std::memcpy(&last, from + count - sizeof(Word), sizeof(Word));
  std::memcpy(to, &first, sizeof(Word));
  std::memcpy(to + count - sizeof(Word), &last, sizeof(Word));
}

// Most are of a few characters.
void CopyBytes(Ref source, size_t from_offset, Ref target, size_t to_offset,
               size_t count) {
  const char* from = &source.At<char>(from_offset);
  char* to = &target.At<char>(to_offset);
  if (count > 2 * sizeof(uint64_t)) {
    std::memmove(to, from, count);
  } else if (count >= sizeof(uint64_t)) {
    MoveTwo<uint64_t>(to, from, count);
  } else if (count >= sizeof(uint32_t)) {
    MoveTwo<uint32_t>(to, from, count);
  } else if (count >= sizeof(uint16_t)) {
    MoveTwo<uint16_t>(to, from, count);
  } else if (count == 1) {
    *to = *from;
  }
}

#define TENON_JIT_ROUTINE(name) using routines::name;
TENON_JIT_ROUTINES(TENON_JIT_ROUTINE)
#undef TENON_JIT_ROUTINE

// Not std::fmod: loading libm for it would cost every start 0.3 ms.
double DoubleRemainder(double a, double b) {
  asm("1: fprem; fnstsw %%ax; test $0x400, %%eax; jnz 1b"
      : "+t"(a)
      : "u"(b)
      : "ax", "cc");
  return a;
}
float FloatRemainder(float a, float b) {
  return static_cast<float>(DoubleRemainder(a, b));
}
using math::Exp;
using math::Log;
using math::Pow;
int64_t NanoTime() { return MonotonicNanoseconds(); }

constexpr const uint8_t& Interpreter = *tenon_interpreter_entry;
constexpr const uint8_t& ExitCall = *tenon_call_runtime;
constexpr const uint8_t& InvokeInterface = *tenon_invoke_interface;
constexpr const uint8_t& InlineCacheMiss = *tenon_inline_cache_miss;
constexpr const uint8_t& IsSubtype = *tenon_is_subtype;
constexpr const uint8_t& Deoptimize = *tenon_deoptimize_at_trap;

}  // namespace entry
}  // namespace

int64_t Decline() { return jit::kDeclined; }

// No receiver can match such a cache, so this needs no care for running code.
void ClearDeadInlineCaches(const Code& code) {
  for (uint32_t word = 0; word < code.method().data.size(); ++word) {
    if (code.method().data[word].kind != jit::Datum::Kind::kCachedClassIndex) {
      continue;
    }
    auto& cache = reinterpret_cast<InlineCache&>(code.datum(word));
    if (const uint32_t index = cache.class_index;
        index != 0 && index != InlineCache::kClaimed &&
        class_table[index]->group->is_dropped) {
      cache.class_index = 0;
    }
  }
}

// The first receiver to come keeps the cache, for as long as its class lives.
extern "C" void tenon_fill_inline_cache(Ref receiver, const Selector* selector,
                                        Address place) {
  InlineCache& cache = *WritableDatum(place).As<InlineCache>();
  uint32_t empty = 0;
  if (!cache.class_index.compare_exchange_strong(empty,
                                                 InlineCache::kClaimed)) {
    return;
  }
  cache.method = Select(receiver.klass(), selector);
  cache.class_index.store(receiver.klass()->index, std::memory_order_release);
}

Address AddressOf(jit::Entry which) {
  switch (which) {
#define TENON_JIT_ENTRY(name) \
  case jit::Entry::k##name:   \
    return Address(reinterpret_cast<uintptr_t>(&entry::name));
    TENON_JIT_ENTRIES(TENON_JIT_ENTRY)
#undef TENON_JIT_ENTRY
  }
  TENON_UNREACHABLE();
}

}  // namespace tenon::vm::compiler
