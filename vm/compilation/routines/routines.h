// The leaves that do the work of methods of the class library. Each takes its
// method's arguments; jit/frontend/intrinsics/ says which that is.

#ifndef TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_
#define TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_

#include <bit>
#include <cstddef>
#include <cstdint>

#include "jit/handles.h"
#include "vm/core/metadata.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {

using jit::CharsIn;
using jit::kDeclined;

// A leaf cannot be stopped for a collection, so it declines to do more. The
// second is for those that get through as much in a millisecond or two.
inline constexpr int64_t kMaxBytes = 1 << 20;
inline constexpr int64_t kMaxStreamedBytes = 8 << 20;

// An int after the sixth argument, which comes in a floating-point register.
class Extra {
 public:
  explicit Extra(int32_t value) : bits_(std::bit_cast<float>(value)) {}
  int32_t operator*() const { return std::bit_cast<int32_t>(bits_); }

 private:
  float bits_;
};

// array_routines.cc. The first returns 0 to have System.arraycopy do it all: if
// it would throw, or would take too long without a poll.
int32_t CopyArray(Ref from, int32_t from_index, Ref to, int32_t to_index,
                  int32_t length);
// Not for longs or doubles.
void CopyBytes(Ref source, size_t from_offset, Ref target, size_t to_offset,
               size_t count);
void CopyReferences(Ref source, size_t from_offset, Ref target,
                    size_t to_offset, size_t byte_count);

// Unsafe's. With a null object, the offset is an address.
int64_t CopyMemory(Ref from, int64_t from_offset, Ref to, int64_t to_offset,
                   int64_t size);
int64_t FillMemory(Ref object, int64_t offset, int64_t size, uint8_t value);

// These take room only from the thread's buffer, and give null for all else.
Ref TryClone(Thread& thread, Ref object);
Ref TryNewArray(Thread& thread, const Class* component, int32_t length);

// search_routines.cc. `Mismatch`, `FindByte` and `FindChar` rely on the
// library's caller for the bounds.
int64_t EqualBytes(Ref a, Ref b);
int64_t EqualChars(Ref a, Ref b);  // Of arrays of chars.
int64_t CompareBytes(Ref a, Ref b);
int64_t CompareChars(Ref a, Ref b);
int64_t CompareBytesToChars(Ref a, Ref b);
int64_t Mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset,
                 int32_t length, int32_t size_shift);
int64_t FindByte(Ref text, int32_t wanted, int32_t from, int32_t to);
int64_t FindChar(Ref text, int32_t wanted, int32_t from, int32_t to);
int64_t FindBytes(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from);
int64_t FindChars(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from);
int64_t FindBytesInChars(Ref text, int32_t text_length, Ref word,
                         int32_t word_length, int32_t from);
int64_t CountAscii(Ref bytes, int32_t index, int32_t count);

// hash_routines.cc. The library's caller has checked the bounds.
int64_t HashElements(Ref array, int32_t index, int32_t count, int32_t hash,
                     int32_t type);

// coding_routines.cc. Compiled code checks the bounds for those that take a
// count.
int64_t WidenBytes(Ref from, int32_t from_index, Ref to, int32_t to_index,
                   int32_t count);
// These two stop at the first character that does not fit, and return its
// place.
int64_t NarrowLatin1(Ref from, int32_t from_index, Ref to, int32_t to_index,
                     int32_t count);
int64_t NarrowAscii(Ref from, int32_t from_index, Ref to, int32_t to_index,
                    int32_t count);
// From the one kind of array to the other.
int64_t CopyChars(Ref from, int32_t from_index, Ref to, int32_t to_index,
                  int32_t count);
// Of a UTF-16 string's bytes, which never change. The first declines a lone
// surrogate, and the second fills an array of the size that the first gives.
int64_t MeasureUtf8(Ref text);
int64_t EncodeUtf8(Ref text, Ref to);
// Returns where its characters end. It declines what is malformed, and may have
// written some by then.
int64_t DecodeUtf8(Ref from, int32_t from_index, int32_t from_end, Ref to,
                   int32_t to_index);

// base64_routines.cc. Both need AVX2. The second stops before a group with a
// foreign character, or when it has done enough, and returns the bytes' number.
int64_t EncodeBase64(Ref from, int32_t from_index, int32_t from_end, Ref to,
                     int32_t to_index, int32_t is_for_urls);
int64_t DecodeBase64(Ref from, int32_t from_index, int32_t from_end, Ref to,
                     int32_t to_index, int32_t is_for_urls);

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

// scalar_routines.cc. These never decline.
double DoubleRemainder(double a, double b);
float FloatRemainder(float a, float b);

// sort_routines.cc. All need AVX2, and a range without NaN or -0. `element` is
// a `jit::Cell`.
int64_t Sort(Ref array, int32_t low, int32_t high, int32_t element);
// It leaves to the library a range that may be a few runs, which that merges.
int64_t SortUnlessRuns(Ref array, int32_t low, int32_t high, int32_t element);
// If the pivots are two, `bounds` gets their new places. If both are one, it
// gets the range of its equals.
int64_t Partition(Ref array, int32_t low, int32_t high, int32_t first_pivot,
                  int32_t second_pivot, Ref bounds, Extra element);

// checksum_routines.cc. CRC-32 of more than a byte needs PCLMULQDQ, and
// Adler-32 AVX2.
int64_t Crc32OfByte(uint32_t crc, int32_t byte);
int64_t Crc32(uint32_t crc, Ref bytes, int32_t index, int32_t count);
int64_t Crc32OfMemory(uint32_t crc, uintptr_t address, int32_t index,
                      int32_t count);
int64_t Crc32c(uint32_t crc, Ref bytes, int32_t index, int32_t end);
int64_t Crc32cOfMemory(uint32_t crc, uintptr_t address, int32_t index,
                       int32_t end);
int64_t Adler32(uint32_t adler, Ref bytes, int32_t index, int32_t count);
int64_t Adler32OfMemory(uint32_t adler, uintptr_t address, int32_t index,
                        int32_t count);

// digest_routines.cc. They take the blocks that begin up to `last_index`, and
// return where those end. `Sha1` and `Sha256` need the SHA instructions.
int64_t Md5(Ref state, Ref bytes, int32_t index, int32_t last_index);
int64_t Sha1(Ref state, Ref bytes, int32_t index, int32_t last_index);
int64_t Sha256(Ref state, Ref bytes, int32_t index, int32_t last_index);
int64_t Sha512(Ref state, Ref bytes, int32_t index, int32_t last_index);
int64_t Keccak(Ref state);

// aes_routines.cc. All need AES and PCLMULQDQ, and the modes AVX2 as well.
int64_t EncryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index);
int64_t DecryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index);
int64_t EncryptEcb(Ref keys, Ref from, int32_t from_index, int32_t size, Ref to,
                   int32_t to_index);
int64_t DecryptEcb(Ref keys, Ref from, int32_t from_index, int32_t size, Ref to,
                   int32_t to_index);
int64_t EncryptCbc(Ref keys, Ref previous, Ref from, int32_t from_index,
                   int32_t size, Ref to, Extra to_index);
int64_t DecryptCbc(Ref keys, Ref previous, Ref from, int32_t from_index,
                   int32_t size, Ref to, Extra to_index);
// `pad` is the last counter, encrypted. It returns how much of that is now
// used.
int64_t CryptCtr(Ref keys, Ref counter, Ref pad, Ref from, int32_t from_index,
                 Ref to, Extra to_index, Extra size, Extra used);
int64_t Ghash(Ref bytes, int32_t index, int32_t blocks, Ref state, Ref key);

// chacha_routines.cc. The first needs AVX2, and returns how many bytes it made.
int64_t ChaCha20(Ref state, Ref stream);
int64_t Poly1305(Ref bytes, int32_t index, int32_t count, Ref sum, Ref factor);

}  // namespace tenon::vm::compiler::routines

#endif  // TENON_VM_COMPILATION_ROUTINES_ROUTINES_H_
