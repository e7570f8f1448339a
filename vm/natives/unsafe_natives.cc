// jdk.internal.misc.Unsafe. Java has checked what arguments it means to check.
// A place is a base and an offset: the offset is an address if the base is
// null, and a static field's base is its class's mirror.

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/memory_tracking.h"
#include "vm/classes/initialization.h"
#include "vm/core/special_accesses.h"
#include "vm/natives/class_loader_natives.h"
#include "vm/natives/tables.h"
#include "vm/objects/class_services.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/steps.h"
#include "vm/objects/strings.h"
#include "vm/reflection/reflection.h"
#include "vm/threads/thread_natives.h"

namespace tenon::vm {
namespace {

template <typename T>
T* PlaceOf(Ref base, int64_t offset) {
  return ((base ? base.address() : Address()) + Bytes(offset)).As<T>();
}

// Values

// A plain access need not be aligned.
template <typename T>
T Get(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset) {
  T value;
  std::memcpy(&value, PlaceOf<void>(base, offset), sizeof(T));
  return value;
}

template <typename T>
void Put(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset, T value) {
  std::memcpy(PlaceOf<void>(base, offset), &value, sizeof(T));
}

template <typename T>
T GetVolatile(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset) {
  return PlaceOf<std::atomic<T>>(base, offset)->load();
}

template <typename T>
void PutVolatile(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset,
                 T value) {
  PlaceOf<std::atomic<T>>(base, offset)->store(value);
}

// Raw memory may hold any byte where a boolean is read.
template <auto get>
bool GetBoolean(Thread& thread, Ref self, Ref base, int64_t offset) {
  return get(thread, self, base, offset) != 0;
}

template <typename T>
T CompareAndExchange(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset,
                     T expected, T desired) {
  if constexpr (std::is_same_v<T, Ref>) {
    return memory::CompareAndExchange(PlaceOf<HeapSlot>(base, offset), expected,
                                      desired);
  } else {
    PlaceOf<std::atomic<T>>(base, offset)
        ->compare_exchange_strong(expected, desired);
    return expected;
  }
}

template <typename T>
bool CompareAndSet(Thread& thread, Ref self, Ref base, int64_t offset,
                   T expected, T desired) {
  return CompareAndExchange(thread, self, base, offset, expected, desired) ==
         expected;
}

Ref GetReference(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset) {
  return memory::Load(PlaceOf<HeapSlot>(base, offset), AccessTo(base, offset));
}

void PutReference(Thread& /*thread*/, Ref /*self*/, Ref base, int64_t offset,
                  Ref value) {
  memory::Store(PlaceOf<HeapSlot>(base, offset), value, AccessTo(base, offset));
}

void FullFence(Thread& /*thread*/, Ref /*self*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void PutReferenceVolatile(Thread& thread, Ref self, Ref base, int64_t offset,
                          Ref value) {
  PutReference(thread, self, base, offset, value);
  FullFence(thread, self);
}

// Memory

// Work of this size that stays off the heap is done in the safe state.
constexpr int64_t kSmallestSafeSize = int64_t{64} << 10;

uint64_t AllocateMemory(Thread& /*thread*/, Ref /*self*/, int64_t size) {
  void* block = std::malloc(size);
  MemoryTracking::AddBlock(block);
  return Address(block).value();
}

uint64_t ReallocateMemory(Thread& /*thread*/, Ref /*self*/, int64_t address,
                          int64_t size) {
  void* old = Address(address).As();
  MemoryTracking::RemoveBlock(old);
  void* block = std::realloc(old, size);
  // Java never asks for no bytes, so null leaves the old block as it was.
  MemoryTracking::AddBlock(block != nullptr ? block : old);
  return Address(block).value();
}

void FreeMemory(Thread& /*thread*/, Ref /*self*/, int64_t address) {
  MemoryTracking::RemoveBlock(Address(address).As());
  std::free(Address(address).As());
}

void SetMemory(Thread& thread, Ref /*self*/, Handle base, int64_t offset,
               int64_t size, uint8_t value) {
  const auto fill = [&](size_t first, size_t length) {
    std::memset(PlaceOf<char>(*base, offset) + first, value, length);
  };
  if (base || size < kSmallestSafeSize) {
    return InSteps(thread, size, kBytesPerStep, fill);
  }
  const SafeScope safe(thread);
  std::memset(PlaceOf<void>(nullptr, offset), value, size);
}

// `move(to, from, size)` allows for overlap.
template <typename Move>
void MoveBytes(Thread& thread, Handle from, int64_t from_offset, Handle to,
               int64_t to_offset, int64_t size, const Move& move) {
  const auto step = [&](size_t first, size_t length) {
    move(PlaceOf<char>(*to, to_offset) + first,
         PlaceOf<char>(*from, from_offset) + first, length);
  };
  if (from || to || size < kSmallestSafeSize) {
    return InSteps(thread, size, kBytesPerStep, step,
                   *from == *to && to_offset > from_offset ? Direction::kDown
                                                           : Direction::kUp);
  }
  const SafeScope safe(thread);
  move(PlaceOf<char>(nullptr, to_offset), PlaceOf<char>(nullptr, from_offset),
       size);
}

void CopyMemory(Thread& thread, Ref /*self*/, Handle from, int64_t from_offset,
                Handle to, int64_t to_offset, int64_t size) {
  MoveBytes(thread, from, from_offset, to, to_offset, size, std::memmove);
}

uint16_t Swapped(uint16_t value) { return __builtin_bswap16(value); }
uint32_t Swapped(uint32_t value) { return __builtin_bswap32(value); }
uint64_t Swapped(uint64_t value) { return __builtin_bswap64(value); }

// The ranges may overlap, and need not be aligned.
template <typename T>
void CopySwapped(char* to, const char* from, size_t length) {
  const auto size = static_cast<int64_t>(length);
  const auto copy = [&](int64_t at) {
    T value;
    std::memcpy(&value, from + at, sizeof(T));
    value = Swapped(value);
    std::memcpy(to + at, &value, sizeof(T));
  };
  constexpr int64_t kStep = sizeof(T);
  if (to <= from || to >= from + size) {
    for (int64_t at = 0; at < size; at += kStep) copy(at);
  } else {
    for (int64_t at = size - kStep; at >= 0; at -= kStep) copy(at);
  }
}

void CopySwapMemory(Thread& thread, Ref /*self*/, Handle from,
                    int64_t from_offset, Handle to, int64_t to_offset,
                    int64_t size, int64_t element_size) {
  const auto copy = element_size == 2   ? CopySwapped<uint16_t>
                    : element_size == 4 ? CopySwapped<uint32_t>
                                        : CopySwapped<uint64_t>;
  MoveBytes(thread, from, from_offset, to, to_offset, size, copy);
}

// Layout

const Field* FieldOf(Thread& thread, Ref reflected, bool is_static) {
  const Field* field = FieldOfReflected(reflected);
  if (field->is_static() == is_static) return field;
  return Throw(thread, Throwable::kIllegalArgumentException);
}

template <bool is_static>
int64_t FieldOffset(Thread& thread, Ref /*self*/, Ref reflected) {
  const Field* field = FieldOf(thread, reflected, is_static);
  return field != nullptr ? field->offset : 0;
}

Class* StaticFieldBase(Thread& thread, Ref /*self*/, Ref reflected) {
  const Field* field = FieldOf(thread, reflected, /*is_static=*/true);
  return field != nullptr ? field->holder : nullptr;
}

int64_t NamedFieldOffset(Thread& thread, Ref /*self*/, Class* klass,
                         Ref java_name) {
  const std::string name = ToUtf8(java_name);
  for (const Field& field : klass->fields) {
    if (field.name->view() == name) return field.offset;
  }
  return Throw(thread, Throwable::kInternalError, name);
}

int32_t ArrayIndexScale(Thread& thread, Ref /*self*/, Class* klass) {
  if (!klass->is_array()) {
    return Throw(thread, Throwable::kIllegalArgumentException,
                 "not an array class");
  }
  return static_cast<int32_t>(SizeOf(klass->component->type));
}

int32_t ArrayBase(Thread& thread, Ref self, Class* klass) {
  return static_cast<int32_t>(
      ArrayBaseOffset(ArrayIndexScale(thread, self, klass)));
}

// Classes

bool ShouldBeInitialized(Thread& /*thread*/, Ref /*self*/, Class* klass) {
  return klass->file != nullptr && !klass->is_initialized();
}

void EnsureInitialized(Thread& thread, Ref /*self*/, Class* klass) {
  if (klass->file != nullptr) static_cast<void>(InitializeClass(thread, klass));
}

Ref Allocate(Thread& thread, Ref /*self*/, Class* klass) {
  return AllocateInstance(thread, klass);
}

Class* Define(Thread& thread, Ref /*self*/, Ref name, Ref bytes, int32_t offset,
              int32_t length, Ref loader, Handle domain) {
  return DefineClassFromBytes(thread, loader, name, bytes, offset, length,
                              domain, nullptr);
}

void ThrowException(Thread& thread, Ref /*self*/, Ref exception) {
  thread.exception = exception;
  if (!exception) Throw(thread, Throwable::kNullPointerException);
}

int32_t GetLoadAverage(Thread& /*thread*/, Ref /*self*/, Ref averages,
                       int32_t count) {
  return getloadavg(averages.Elements<double>().data(), count);
}

// The cache write-back natives are not here: UnsafeConstants says that there is
// none, and Java checks that first.
constexpr NativeEntry kUnsafe[] = {
    {"registerNatives", DoNothing},
    {"getByte", kNative<Get<int8_t>>},
    {"putByte", kNative<Put<int8_t>>},
    {"getByteVolatile", kNative<GetVolatile<int8_t>>},
    {"putByteVolatile", kNative<PutVolatile<int8_t>>},
    {"getShort", kNative<Get<int16_t>>},
    {"putShort", kNative<Put<int16_t>>},
    {"getShortVolatile", kNative<GetVolatile<int16_t>>},
    {"putShortVolatile", kNative<PutVolatile<int16_t>>},
    {"getChar", kNative<Get<uint16_t>>},
    {"putChar", kNative<Put<uint16_t>>},
    {"getCharVolatile", kNative<GetVolatile<uint16_t>>},
    {"putCharVolatile", kNative<PutVolatile<uint16_t>>},
    {"getInt", kNative<Get<int32_t>>},
    {"putInt", kNative<Put<int32_t>>},
    {"getIntVolatile", kNative<GetVolatile<int32_t>>},
    {"putIntVolatile", kNative<PutVolatile<int32_t>>},
    {"getLong", kNative<Get<int64_t>>},
    {"putLong", kNative<Put<int64_t>>},
    {"getLongVolatile", kNative<GetVolatile<int64_t>>},
    {"putLongVolatile", kNative<PutVolatile<int64_t>>},
    // Floating-point values travel as their bits.
    {"getFloat", kNative<Get<int32_t>>},
    {"putFloat", kNative<Put<int32_t>>},
    {"getFloatVolatile", kNative<GetVolatile<int32_t>>},
    {"putFloatVolatile", kNative<PutVolatile<int32_t>>},
    {"getDouble", kNative<Get<int64_t>>},
    {"putDouble", kNative<Put<int64_t>>},
    {"getDoubleVolatile", kNative<GetVolatile<int64_t>>},
    {"putDoubleVolatile", kNative<PutVolatile<int64_t>>},
    {"getBoolean", kNative<GetBoolean<Get<int8_t>>>},
    {"putBoolean", kNative<Put<int8_t>>},
    {"getBooleanVolatile", kNative<GetBoolean<GetVolatile<int8_t>>>},
    {"putBooleanVolatile", kNative<PutVolatile<int8_t>>},
    {"getReference", kNative<GetReference>},
    {"putReference", kNative<PutReference>},
    {"getReferenceVolatile", kNative<GetReference>},
    {"putReferenceVolatile", kNative<PutReferenceVolatile>},
    {"compareAndSetInt", kNative<CompareAndSet<int32_t>>},
    {"compareAndSetLong", kNative<CompareAndSet<int64_t>>},
    {"compareAndSetReference", kNative<CompareAndSet<Ref>>},
    {"compareAndExchangeInt", kNative<CompareAndExchange<int32_t>>},
    {"compareAndExchangeLong", kNative<CompareAndExchange<int64_t>>},
    {"compareAndExchangeReference", kNative<CompareAndExchange<Ref>>},
    {"fullFence", kNative<FullFence>},
    {"allocateMemory0", kNative<AllocateMemory>},
    {"reallocateMemory0", kNative<ReallocateMemory>},
    {"freeMemory0", kNative<FreeMemory>},
    {"setMemory0", kNative<SetMemory>},
    {"copyMemory0", kNative<CopyMemory>},
    {"copySwapMemory0", kNative<CopySwapMemory>},
    {"objectFieldOffset0", kNative<FieldOffset<false>>},
    {"objectFieldOffset1", kNative<NamedFieldOffset>},
    {"staticFieldOffset0", kNative<FieldOffset<true>>},
    {"staticFieldBase0", kNative<StaticFieldBase>},
    {"arrayBaseOffset0", kNative<ArrayBase>},
    {"arrayIndexScale0", kNative<ArrayIndexScale>},
    {"shouldBeInitialized0", kNative<ShouldBeInitialized>},
    {"ensureClassInitialized0", kNative<EnsureInitialized>},
    {"allocateInstance", kNative<Allocate>},
    {"defineClass0", kNative<Define>},
    {"throwException", kNative<ThrowException>},
    {"getLoadAverage0", kNative<GetLoadAverage>},
    {"park", kNative<Park>},
    {"unpark", kNative<Unpark>},
};

constexpr NativeClass kClasses[] = {{"jdk/internal/misc/Unsafe", kUnsafe}};

}  // namespace

std::span<const NativeClass> UnsafeNatives() { return kClasses; }

}  // namespace tenon::vm
