#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/units.h"
#include "heap/header.h"
#include "vm/compilation/routines/routines.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/steps.h"

namespace tenon::vm::compiler::routines {
namespace {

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

Ref TryAllocate(Thread& thread, const Class& klass, size_t size) {
  const Ref object(static_cast<uint32_t>(thread.mutator.TryAllocate(size) >>
                                         heap::kWordShift));
  if (object) {
    object.header_word().store(heap::Header::OfClass(klass.index).bits(),
                               std::memory_order_relaxed);
  }
  return object;
}

size_t SizeOfArray(const Shape& shape, int32_t length) {
  return AlignUp(
      shape.size + (static_cast<size_t>(length) << shape.element_shift),
      heap::kWordSize);
}

}  // namespace

Ref TryClone(Thread& thread, Ref object) {
  const Class& klass = *object.klass();
  if (!klass.is_array() &&
      (klass.has_finalizer || klass.shape.kind >= Shape::Kind::kMirror ||
       !known::cloneable.HasInstance(object))) {
    return nullptr;
  }
  const size_t size = klass.is_array()
                          ? SizeOfArray(klass.shape, object.length())
                          : klass.shape.size;
  const Ref copy = TryAllocate(thread, klass, size);
  if (copy) memory::CloneContents(object, copy, Bytes(size));
  return copy;
}

Ref TryNewArray(Thread& thread, const Class* component, int32_t length) {
  const Class* klass = component->array_class.load(std::memory_order_acquire);
  if (klass == nullptr || length < 0) return nullptr;
  const Ref array =
      TryAllocate(thread, *klass, SizeOfArray(klass->shape, length));
  if (array) array.At<int32_t>(kArrayLengthOffset) = length;
  return array;
}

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

void CopyReferences(Ref source, size_t from_offset, Ref target,
                    size_t to_offset, size_t byte_count) {
  memory::CopyReferences(&source.At<HeapSlot>(from_offset),
                         &target.At<HeapSlot>(to_offset),
                         byte_count / sizeof(HeapSlot));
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

}  // namespace tenon::vm::compiler::routines
