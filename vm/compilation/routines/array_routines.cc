#include <immintrin.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "base/units.h"
#include "heap/header.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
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

// Of four vectors or more, which do not overlap. Its stores are aligned, but
// for the first and the last. A load waits for an earlier store to the same
// place of any page, so the loop goes the way on which its loads come first.
[[gnu::target("avx2")]] void CopyWithAvx2(char* to, const char* from,
                                          size_t count) {
  constexpr size_t kVector = sizeof(__m256i);
  constexpr size_t kStep = 4 * kVector;
  constexpr size_t kPage = 4096;
  const auto step = [=](size_t at) __attribute__((target("avx2"))) {
    __m256i vectors[4];
    for (size_t i = 0; i < 4; ++i) {
      vectors[i] = LoadVector<__m256i>(from + at + i * kVector);
    }
    for (size_t i = 0; i < 4; ++i) Store(to + at + i * kVector, vectors[i]);
  };
  const auto address = reinterpret_cast<uintptr_t>(to);
  const size_t last = count - kStep;
  if ((address - reinterpret_cast<uintptr_t>(from)) % kPage < kPage / 8) {
    step(last);
    for (size_t end = count - (address + count) % kVector; end > kStep;
         end -= kStep) {
      step(end - kStep);
    }
    step(0);
  } else {
    step(0);
    for (size_t at = -address % kVector; at < last; at += kStep) step(at);
    step(last);
  }
}

// From 2 KB on, the C library may use `rep movsb`. On Zen 3 that is several
// times slower unless both ends are aligned alike.
void MoveMany(char* to, const char* from, size_t count) {
  constexpr size_t kLeastOwn = 2048;
  const auto distance = static_cast<size_t>(std::abs(to - from));
  if (count >= kLeastOwn && distance >= count && extensions().has_avx2) {
    return CopyWithAvx2(to, from, count);
  }
  std::memmove(to, from, count);
}

// Most are of a few characters, and of no usual length. Four pieces that may
// overlap serve all from 4 to 16 with no branch. All is read before any is
// written. A piece has whole chars and ints, but would tear a long.
[[gnu::always_inline]] inline void Move(char* to, const char* from,
                                        size_t count) {
  const auto in_pieces = [&]<typename Piece, size_t kCount>(
                             Piece, const std::array<size_t, kCount>& offsets) {
    std::array<Piece, kCount> pieces;
    for (size_t i = 0; i < kCount; ++i) {
      std::memcpy(&pieces[i], from + offsets[i], sizeof(Piece));
    }
    for (size_t i = 0; i < kCount; ++i) {
      std::memcpy(to + offsets[i], &pieces[i], sizeof(Piece));
    }
  };
  if (count - 4 <= 12) {
    const size_t second = count / 8 * 4;
    in_pieces(uint32_t{},
              std::array{size_t{0}, second, count - 4 - second, count - 4});
  } else if (count > 16) {
    MoveMany(to, from, count);
  } else if (count >= 2) {
    in_pieces(uint16_t{}, std::array{size_t{0}, count - 2});
  } else if (count == 1) {
    *to = *from;
  }
}

char* PlaceOf(Ref object, int64_t offset) {
  return object ? &object.At<char>(offset)
                : Address(static_cast<uintptr_t>(offset)).As<char>();
}

Ref TryAllocate(Thread& thread, const Class& klass, size_t size) {
  const Ref object(thread.mutator.TryAllocate(size) >> heap::kWordShift);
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
    MoveMany(&to.At<char>(shape.size + bytes(to_index)),
             &from.At<char>(shape.size + bytes(from_index)), bytes(length));
    return 1;
  }
  if (from_class != to_class && !from_class->IsSubtypeOf(to_class)) {
    return CopyIfInstances(from, from_index, to, to_index, length) ? 1 : 0;
  }
  memory::CopyReferences(from.ElementSlot(from_index), to.ElementSlot(to_index),
                         length);
  return 1;
}

void CopyReferences(Ref source, size_t from_offset, Ref target,
                    size_t to_offset, size_t byte_count) {
  memory::CopyReferences(&source.At<HeapSlot>(from_offset),
                         &target.At<HeapSlot>(to_offset),
                         byte_count >> std::countr_zero(heap_slot_size));
}

void CopyBytes(Ref source, size_t from_offset, Ref target, size_t to_offset,
               size_t count) {
  Move(&target.At<char>(to_offset), &source.At<char>(from_offset), count);
}

int64_t CopyMemory(Ref from, int64_t from_offset, Ref to, int64_t to_offset,
                   int64_t size) {
  if (static_cast<size_t>(size) > kBytesPerStep) return kDeclined;
  MoveMany(PlaceOf(to, to_offset), PlaceOf(from, from_offset), size);
  return 0;
}

int64_t FillMemory(Ref object, int64_t offset, int64_t size, uint8_t value) {
  if (static_cast<size_t>(size) > kBytesPerStep) return kDeclined;
  std::memset(PlaceOf(object, offset), value, size);
  return 0;
}

}  // namespace tenon::vm::compiler::routines
