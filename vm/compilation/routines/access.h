// How the leaves reach the elements of arrays.

#ifndef TENON_VM_COMPILATION_ROUTINES_ACCESS_H_
#define TENON_VM_COMPILATION_ROUTINES_ACCESS_H_

#include <emmintrin.h>

#include <cstdint>
#include <cstring>

#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {

// Where the library's caller has checked the bounds.
template <typename T>
T* ElementsOf(Ref array) {
  return &array.At<T>(ArrayBaseOffset(sizeof(T)));
}

// The `count` elements from `index` on. Null if they are not all there, or are
// more than `most_bytes`.
template <typename T>
T* Run(Ref array, int64_t index, int64_t count,
       int64_t most_bytes = kMaxBytes) {
  if (!array || index < 0 ||
      static_cast<uint64_t>(count) > most_bytes / sizeof(T) ||
      index + count > array.length()) [[unlikely]] {
    return nullptr;
  }
  T* first = ElementsOf<T>(array) + index;
  __builtin_assume(first != nullptr);
  return first;
}

// The same for characters, which a UTF-16 string keeps in an array of bytes.
inline uint16_t* RunOfChars(Ref array, CharsIn kind, int64_t index,
                            int64_t count) {
  if (!array || index < 0 || static_cast<uint64_t>(count) > kMaxBytes / 2 ||
      index + count > array.length() >> static_cast<int>(kind)) [[unlikely]] {
    return nullptr;
  }
  uint16_t* first = ElementsOf<uint16_t>(array) + index;
  __builtin_assume(first != nullptr);
  return first;
}

// These two need no alignment.
template <typename T = __m128i>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}
template <typename T>
void Store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

// `Load`, for the vectors that only a function with AVX may return.
template <typename Vector>
[[gnu::target("avx2")]] Vector LoadVector(const void* from) {
  Vector value;
  std::memcpy(&value, from, sizeof(Vector));
  return value;
}

}  // namespace tenon::vm::compiler::routines

#endif  // TENON_VM_COMPILATION_ROUTINES_ACCESS_H_
