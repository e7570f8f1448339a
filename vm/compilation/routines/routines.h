// The leaves that do the work of methods of the class library. Each takes its
// method's arguments; jit/frontend/intrinsics/ says which that is.

#ifndef TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_
#define TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_

#include <cstddef>
#include <cstdint>

#include "jit/handles.h"
#include "vm/core/metadata.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {

using jit::kDeclined;

// A leaf cannot be stopped for a collection, so it declines to do more.
inline constexpr int64_t kMaxBytes = 1 << 20;

// The `count` values from `index` on in an array of primitives, which may be of
// another size: UTF-16 strings are byte arrays. Null if they are not all there,
// or are too many.
template <typename T>
T* Run(Ref array, int64_t index, int64_t count) {
  constexpr auto kSize = static_cast<int64_t>(sizeof(T));
  if (!array || (index | count) < 0 || count * kSize > kMaxBytes) {
    return nullptr;
  }
  const Shape& shape = array.klass()->shape;
  if ((index + count) * kSize > int64_t{array.length()}
                                    << shape.element_shift) {
    return nullptr;
  }
  return &array.At<T>(shape.size) + index;
}

// array_routines.cc. The first returns 0 to have System.arraycopy do it all: if
// it would throw, or would take too long without a poll.
int32_t CopyArray(Ref from, int32_t from_index, Ref to, int32_t to_index,
                  int32_t length);
void CopyBytes(Ref source, size_t from_offset, Ref target, size_t to_offset,
               size_t count);
void CopyReferences(Ref source, size_t from_offset, Ref target,
                    size_t to_offset, size_t byte_count);

// These take room only from the thread's buffer, and give null for all else.
Ref TryClone(Thread& thread, Ref object);
Ref TryNewArray(Thread& thread, const Class* component, int32_t length);

// text_routines.cc
int64_t EqualBytes(Ref a, Ref b);
int64_t CompareBytes(Ref a, Ref b);
int64_t Mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset,
                 int32_t length, int32_t size_shift);
int64_t HashElements(Ref array, int32_t index, int32_t count, int32_t hash,
                     int32_t type);
int64_t FindByte(Ref text, int32_t wanted, int32_t from, int32_t to);
int64_t FindChar(Ref text, int32_t wanted, int32_t from, int32_t to);
int64_t FindBytes(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from);
int64_t CountAscii(Ref bytes, int32_t index, int32_t count);
int64_t WidenBytes(Ref from, int32_t from_index, Ref to, int32_t to_index,
                   int32_t count);
// These two stop at the first character that does not fit, and return its
// place.
int64_t NarrowLatin1(Ref from, int32_t from_index, Ref to, int32_t to_index,
                     int32_t count);
int64_t NarrowAscii(Ref from, int32_t from_index, Ref to, int32_t to_index,
                    int32_t count);

// number_routines.cc. A number is ints, the most significant first.
int64_t MultiplyNumbers(Ref x, int32_t x_length, Ref y, int32_t y_length,
                        Ref product);
int64_t SquareNumber(Ref x, int32_t length, Ref product,
                     int32_t product_length);
// Montgomery's product. `inverse` is -1 / modulus, modulo 2^64.
int64_t MultiplyModulo(Ref x, Ref y, Ref modulus, int32_t length,
                       uint64_t inverse, Ref product);
int64_t SquareModulo(Ref x, Ref modulus, int32_t length, uint64_t inverse,
                     Ref product);
double DoubleRemainder(double a, double b);
float FloatRemainder(float a, float b);

// crypto_routines.cc. All but `Crc32c` need more than x86-64-v2.
int64_t Crc32(uint32_t crc, Ref bytes, int32_t index, int32_t count);
int64_t Crc32c(uint32_t crc, Ref bytes, int32_t index, int32_t end);
int64_t Sha1(Ref state, Ref bytes, int32_t index);
int64_t Sha256(Ref state, Ref bytes, int32_t index);
int64_t EncryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index);
int64_t DecryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index);
int64_t Ghash(Ref bytes, int32_t index, int32_t blocks, Ref state, Ref key);

}  // namespace tenon::vm::compiler::routines

#endif  // TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_
