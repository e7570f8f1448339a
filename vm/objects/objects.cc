#include "vm/objects/objects.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "heap/header.h"
#include "vm/core/class_table.h"
#include "vm/core/events.h"
#include "vm/objects/allocation_watch.h"
#include "vm/objects/class_services.h"
#include "vm/objects/events.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/steps.h"

namespace tenon::vm {
namespace {

using heap::Header;

constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

// When more than this does not fit, there may yet be room for an error with a
// stack trace of its own.
constexpr Bytes kLargeAllocation = KiB(64);

constinit KnownField<bool> finalization_enabled("java/lang/ref/Finalizer",
                                                "ENABLED");
constinit KnownMethod register_finalizer("java/lang/ref/Finalizer", "register",
                                         "(Ljava/lang/Object;)V");

Bytes ArraySize(const Shape& shape, int32_t length) {
  return Bytes(shape.size +
               (static_cast<size_t>(length) << shape.element_shift))
      .AlignUp(Bytes(heap::kWordSize));
}

Thrown ThrowNegativeSize(Thread& thread, int32_t length) {
  return ThrowFormatted(thread, Throwable::kNegativeArraySizeException, "%d",
                        length);
}

// For a request so large that there may well be room for an ordinary error.
Thrown RefuseAllocation(Thread& thread, const char* reason) {
  // The error's own stack trace may be such a request.
  static constinit thread_local bool is_refusing = false;
  if (is_refusing) return ThrowOutOfMemory(thread);
  events.out_of_memory.Post(thread, reason);
  is_refusing = true;
  Throw(thread, Throwable::kOutOfMemoryError, reason);
  is_refusing = false;
  return {};
}

bool FitsInBuffer(const Thread& thread, Bytes size) {
  return thread.mutator.top + size.count() <= thread.mutator.end;
}

// Null if the heap is full.
Ref FindRoom(Thread& thread, const Class* klass, Bytes size) {
  const Ref room(thread.mutator.TryAllocate(size.count()) >> heap::kWordShift);
  if (room) return room;
  slow_allocation.Post(thread, klass, size);
  const Ref found = memory::AllocateSlowly(thread, size);
  if (const auto trim = buffer_trimmer.load(std::memory_order_relaxed)) {
    trim(thread);
  }
  return found;
}

// Gives new memory its header, or throws if there is none.
Ref Claim(Thread& thread, Ref object, const Class* klass, Bytes size) {
  if (!object) {
    if (size < kLargeAllocation) return ThrowOutOfMemory(thread);
    return RefuseAllocation(thread, "Java heap space");
  }
  object.header_word().store(Header::OfClass(klass->index).bits(),
                             std::memory_order_relaxed);
  return object;
}

// A collection may see the array before it is all zero, so until then an array
// of references passes for one of numbers.
Ref NewHugeArray(Thread& thread, const Class* klass, int32_t length) {
  const Class* guise =
      klass->shape.kind == Shape::Kind::kReferenceArray
          ? PrimitiveArrayClass(HasWideReferences() ? BasicType::kLong
                                                    : BasicType::kInt)
          : klass;
  const Bytes size = ArraySize(klass->shape, length);
  slow_allocation.Post(thread, klass, size);
  thread.mutator.leave_dirty = true;
  const Ref room = memory::AllocateSlowly(thread, size);
  const bool is_dirty = std::exchange(thread.mutator.leave_dirty, false);
  const Local array(thread, Claim(thread, room, guise, size));
  if (!array) return nullptr;
  array->At<int32_t>(kArrayLengthOffset) = length;
  if (is_dirty) {
    constexpr size_t kStart = kArrayLengthOffset + sizeof(length);
    InSteps(thread, size.count() - kStart, kBytesPerStep,
            [&](size_t first, size_t count) {
              std::memset(&array->At<char>(kStart + first), 0, count);
            });
  }
  array->header_word() ^= Header::OfClass(guise->index ^ klass->index).bits();
  return *array;
}

Ref CloneHugeArray(Thread& thread, Handle array) {
  const Local copy(thread, NewArray(thread, array->klass(), array->length()));
  if (copy) CopyArray(thread, array, 0, copy, 0, array->length());
  return *copy;
}

}  // namespace

Ref Allocate(Thread& thread, const Class* klass, Bytes size) {
  return Claim(thread, FindRoom(thread, klass, size), klass, size);
}

Ref TryNew(Thread& thread, const Class* klass, int32_t length) {
  const Bytes size = klass->is_array() ? ArraySize(klass->shape, length)
                                       : Bytes(klass->shape.size);
  const Ref object = FindRoom(thread, klass, size);
  if (!object) return nullptr;
  if (klass->is_array()) object.At<int32_t>(kArrayLengthOffset) = length;
  return Claim(thread, object, klass, size);
}

Ref NewInstance(Thread& thread, Class* klass) {
  const Bytes size(klass->shape.size);
  if (FitsInBuffer(thread, size)) return Allocate(thread, klass, size);
  return ReportSlowAllocation(thread, Allocate(thread, klass, size));
}

Ref NewArray(Thread& thread, Class* array_class, int32_t length) {
  if (length < 0) return ThrowNegativeSize(thread, length);
  if (length > kMaxArrayLength) {
    return RefuseAllocation(thread, "Requested array size exceeds VM limit");
  }
  const Bytes size = ArraySize(array_class->shape, length);
  if (size.count() > kBytesPerStep) {
    return ReportSlowAllocation(thread,
                                NewHugeArray(thread, array_class, length));
  }
  const bool fits = FitsInBuffer(thread, size);
  const Ref array = Allocate(thread, array_class, size);
  if (array) array.At<int32_t>(kArrayLengthOffset) = length;
  return fits ? array : ReportSlowAllocation(thread, array);
}

Ref NewArray(Thread& thread, BasicType primitive, int32_t length) {
  return NewArray(thread, PrimitiveArrayClass(primitive), length);
}

Ref NewArrayOf(Thread& thread, Class* component, int32_t length) {
  Class* array_class = class_services.array_class_of(thread, component);
  return array_class != nullptr ? NewArray(thread, array_class, length)
                                : nullptr;
}

Ref NewMultiArray(Thread& thread, Class* array_class,
                  std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) return ThrowNegativeSize(thread, length);
  }
  const Local array(thread, NewArray(thread, array_class, lengths.front()));
  if (!array || lengths.size() == 1) return *array;
  for (int32_t i = 0; i < lengths.front(); ++i) {
    const Ref row =
        NewMultiArray(thread, array_class->component, lengths.subspan(1));
    if (!row) return nullptr;
    SetElement(*array, i, row);
    thread.Poll();
  }
  return *array;
}

Ref NewByteArray(Thread& thread, std::span<const uint8_t> bytes) {
  const Ref array =
      NewArray(thread, BasicType::kByte, static_cast<int32_t>(bytes.size()));
  if (array) std::ranges::copy(bytes, array.Elements<uint8_t>().begin());
  return array;
}

Ref Clone(Thread& thread, Handle object) {
  const Class* klass = object->klass();
  if (!klass->is_array() && (!known::cloneable.HasInstance(*object) ||
                             klass->shape.kind >= Shape::Kind::kMirror)) {
    return Throw(thread, Throwable::kCloneNotSupportedException,
                 klass->ExternalName());
  }
  if (klass->is_array() &&
      static_cast<size_t>(object->length()) > ElementsPerStep(klass->shape)) {
    return CloneHugeArray(thread, object);
  }
  const Bytes size = SizeOfObject(*object);
  const bool fits = FitsInBuffer(thread, size);
  const Local copy(thread, Allocate(thread, klass, size));
  if (!copy) return nullptr;
  memory::CloneContents(*object, *copy, size);
  if (!fits) ReportSlowAllocation(thread, *copy);
  if (klass->has_finalizer) RegisterFinalizer(thread, *copy);
  return thread.has_exception() ? nullptr : *copy;
}

void RegisterFinalizer(Thread& thread, Ref object) {
  if (!finalization_enabled.GetStatic()) return;
  const Local held(thread, object);
  register_finalizer.Call(thread, held);
}

Bytes SizeOfObject(Ref object) {
  const Class* klass = object.klass();
  if (klass->is_array()) return ArraySize(klass->shape, object.length());
  return Bytes(klass->shape.kind == Shape::Kind::kMirror
                   ? object.At<uint32_t>(pinned::kMirrorSize)
                   : klass->shape.size);
}

}  // namespace tenon::vm
