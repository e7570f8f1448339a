// Compares the routines with plain loops, at each length around their blocks.
// The arrays are in a heap of the test's own, and no VM is started. The
// programs in tests/compiler hold the digests and ciphers against their
// published vectors.

#include "vm/compilation/routines/routines.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "heap/header.h"
#include "jit/ir/opcodes.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/core/metadata.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Bytes = std::vector<uint8_t>;
using Ints = std::vector<uint32_t>;

// Each test runs with the processor's extensions, and with ever fewer.
enum class Processor : uint8_t { kThis, kOld, kOlder, kOldest };

class Routines : public testing::TestWithParam<Processor> {
 protected:
  explicit Routines(uint32_t seed = 1) : random_(seed) {
    for (uint8_t shift = 0; shift < 4; ++shift) {
      classes_[shift].shape = {.kind = Shape::Kind::kPrimitiveArray,
                               .element_shift = shift,
                               .size = ArrayBaseOffset(1 << shift)};
      table_[1 << shift] = &classes_[shift];
    }
    heap_base = Address(reinterpret_cast<uintptr_t>(heap_.data()));
    class_table = table_.data();
    extensions() = DetectExtensions();
    if (GetParam() >= Processor::kOld) extensions().has_widest_crypto = false;
    if (GetParam() >= Processor::kOlder) {
      extensions().has_wide_crypto = extensions().has_two_carries = false;
    }
    if (GetParam() == Processor::kOldest) extensions() = {};
  }

  // The size of an element is its class's index.
  template <typename Range>
  Ref Array(const Range& elements) {
    using T = Range::value_type;
    const Ref array(top_);
    top_ += 3 + elements.size() * sizeof(T) / sizeof(uint64_t);
    heap_.at(top_) = 0;
    heap_[array.bits()] = heap::Header::OfClass(sizeof(T)).bits();
    array.At<int32_t>(kArrayLengthOffset) =
        static_cast<int32_t>(elements.size());
    std::ranges::copy(elements, array.Elements<T>().begin());
    return array;
  }
  // As a UTF-16 string has them.
  Ref Utf16(std::u16string_view text) {
    return Array(std::string_view(reinterpret_cast<const char*>(text.data()),
                                  2 * text.size()));
  }
  Ref Text(const std::string& text) { return Array(text); }

  template <typename T>
  static std::vector<T> ContentOf(Ref array) {
    return {array.Elements<T>().begin(), array.Elements<T>().end()};
  }

  template <typename T>
  std::vector<T> Random(size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random_());
    return values;
  }

  template <typename T>
  void CheckHash(BasicType type) {
    const std::vector<T> values = Random<T>(100);
    const Ref array = Array(values);
    uint32_t hash = 17;
    for (int count = 0; count < 99; ++count) {
      EXPECT_EQ(HashElements(array, 1, count, 17, static_cast<int>(type)),
                hash);
      hash = hash * 31 + values[count + 1];
    }
  }

  template <typename T>
  void CheckSorting(jit::Cell cell) {
    const auto element = static_cast<int32_t>(cell);
    for (int count = 0; count < 700; count += 1 + count / 70) {
      // The more there are, the more are equal, but for every other length.
      std::vector<T> values;
      for (const int32_t value : Random<int32_t>(count + 2)) {
        values.push_back(static_cast<T>(count % 2 == 0 ? value : value % 9));
      }
      if (count % 5 == 0) values[count / 2] = std::numeric_limits<T>::max();
      const Ref array = Array(values);
      if (count > 8) CheckPartition<T>(array, count / 3, count / 2, element);
      ASSERT_EQ(Sort(array, 1, count + 1, element), 0);
      std::sort(values.begin() + 1, values.end() - 1);
      ASSERT_EQ(ContentOf<T>(array), values) << count;
    }
  }

  template <typename T>
  void CheckPartition(Ref array, int first, int second, int32_t element) {
    const std::span<T> values = array.Elements<T>();
    if (values[first] >= values[second]) second = first;
    const T lesser = values[first];
    const T greater = values[second];
    const Ref bounds = Array(Ints(2));
    const int end = array.length() - 1;
    ASSERT_EQ(Partition(array, 1, end, first, second, bounds, Extra(element)),
              0);
    const int lower = bounds.Elements<int32_t>()[0];
    const int last = bounds.Elements<int32_t>()[1] - (first == second ? 1 : 0);
    EXPECT_EQ(values[lower], lesser);
    EXPECT_EQ(values[last], greater);
    for (int i = 1; i < end; ++i) {
      ASSERT_EQ(values[i] < lesser, i < lower);
      ASSERT_EQ(values[i] > greater, i > last);
    }
  }

 private:
  std::vector<uint64_t> heap_ = std::vector<uint64_t>(1 << 19);
  uint32_t top_ = 1;
  std::array<Class, 4> classes_;
  std::array<Class*, 9> table_ = {};
  std::mt19937_64 random_;
};

INSTANTIATE_TEST_SUITE_P(On, Routines,
                         testing::Values(Processor::kThis, Processor::kOld,
                                         Processor::kOlder,
                                         Processor::kOldest));

// For the routines that the compiler calls only where there are these.
bool HasAvx2AndAes() {
  return DetectExtensions().has_avx2 && __builtin_cpu_supports("aes");
}

TEST_P(Routines, FindTheFirstDifferenceWhereverItIs) {
  for (int length = 0; length < 140; length += 1 + length / 70) {
    const std::string text(length, 'a');
    const Ref plain = Text(text);
    EXPECT_EQ(EqualBytes(plain, Text(text)), 1);
    EXPECT_EQ(EqualBytes(plain, Text(text + 'a')), 0);
    EXPECT_EQ(CompareBytes(plain, Text(text + "bc")), -2);
    const std::u16string chars(length, 'a');
    const Ref plain_wide = Utf16(chars);
    EXPECT_EQ(CompareChars(plain_wide, Utf16(chars + u"bc")), -2);
    EXPECT_EQ(CompareBytesToChars(Text(text + 'b'), plain_wide), 1);
    EXPECT_EQ(CountAscii(plain, 0, length), length);
    EXPECT_EQ(FindByte(plain, 0, 0, length), -1);
    for (int at = 0; at < length; ++at) {
      const Ref other = Text(std::string(text).replace(at, 1, "\xe1"));
      EXPECT_EQ(EqualBytes(plain, other), 0);
      EXPECT_EQ(CompareBytes(other, plain), 0xe1 - 'a');
      EXPECT_EQ(Mismatch(plain, 12, other, 12, length / 2, 1),
                at / 2 < length / 2 ? at / 2 : -1);
      EXPECT_EQ(CountAscii(other, 0, length), at);
      const Ref wide = Utf16(std::u16string(chars).replace(at, 1, u"\u0161"));
      EXPECT_EQ(CompareChars(wide, plain_wide), 0x100);
      EXPECT_EQ(CompareBytesToChars(plain, wide), -0x100);
      EXPECT_EQ(FindByte(other, 0xe1, at / 2, length), at);
    }
  }
}

TEST_P(Routines, FindNoByteOutsideTheRange) {
  for (int length = 1; length < 20; ++length) {
    const Ref text = Text('x' + std::string(length, 'a') + 'x');
    EXPECT_EQ(FindByte(text, 'x', 1, length + 1), -1);
    EXPECT_EQ(FindByte(text, 0, 1, length + 1), -1);
    EXPECT_EQ(FindByte(text, 'a', 0, length + 1), 1);
  }
}

TEST_P(Routines, FindAndNarrowCharacters) {
  for (int length = 1; length < 170; length += 1 + length / 35 * 9) {
    for (int at = 0; at < length; ++at) {
      std::vector<uint16_t> chars(length, 0xe1);
      chars[at] = 0x100;
      const Ref wide = Array(chars);
      EXPECT_EQ(FindChar(wide, 0x100, at / 2, length), at);
      EXPECT_EQ(FindChar(wide, 0x10100, 0, length), -1);
      const Ref narrow = Text(std::string(length, '.'));
      EXPECT_EQ(NarrowAscii(wide, 0, narrow, 0, length), 0);
      EXPECT_EQ(NarrowLatin1(wide, 0, narrow, 0, length), at);
      EXPECT_EQ(WidenBytes(narrow, 0, wide, 0, length), 0);
      std::fill(chars.begin() + at, chars.end(), '.');
      EXPECT_EQ(ContentOf<uint16_t>(wide), chars);
      const Ref copy = Text(std::string(length + 1, '-'));
      EXPECT_EQ(NarrowLatin1(wide, 0, copy, 0, length), length);
      chars.push_back('-');
      EXPECT_EQ(ContentOf<uint8_t>(copy), Bytes(chars.begin(), chars.end()));
    }
  }
}

TEST_P(Routines, FindWordsAsStdStringDoes) {
  std::string text;
  for (const uint8_t byte : Random<uint8_t>(80)) text += "ab"[byte % 2];
  const Ref array = Text(text);
  const Ref wide = Utf16(std::u16string(text.begin(), text.end()));
  for (int length = 1; length <= 20; ++length) {
    for (int start = 0; start + length <= 80; start += 3) {
      const std::string word = text.substr(start, length);
      for (const int from : {0, start, start + 1}) {
        const auto place = static_cast<int64_t>(text.find(word, from));
        EXPECT_EQ(FindBytes(array, 80, Text(word), length, from), place);
        EXPECT_EQ(FindBytesInChars(wide, 80, Text(word), length, from), place);
        EXPECT_EQ(
            FindChars(wide, 80, Utf16(std::u16string(word.begin(), word.end())),
                      length, from),
            place);
      }
    }
  }
}

TEST_P(Routines, HashEachTypeOfElement) {
  CheckHash<uint8_t>(BasicType::kBoolean);
  CheckHash<int8_t>(BasicType::kByte);
  CheckHash<uint16_t>(BasicType::kChar);
  CheckHash<int16_t>(BasicType::kShort);
  CheckHash<int32_t>(BasicType::kInt);
}

TEST_P(Routines, DeclineWhatWouldThrowOrTakeLong) {
  const Ref text = Text("abcd");
  EXPECT_EQ(EqualBytes(text, nullptr), kDeclined);
  EXPECT_EQ(CountAscii(text, 1, 4), kDeclined);
  EXPECT_EQ(CountAscii(text, -1, 1), kDeclined);
  EXPECT_EQ(CountAscii(text, INT32_MAX, 1), kDeclined);
  const Ref huge = Text('x' + std::string(kMaxBytes, 'a'));
  EXPECT_EQ(FindByte(huge, 'x', 0, huge.length()), 0);
  EXPECT_EQ(FindByte(huge, 'y', 0, huge.length()), kDeclined);
  EXPECT_EQ(NarrowLatin1(huge, 0, huge, 0, kMaxBytes / 2 + 1), kDeclined);
  EXPECT_EQ(FindBytes(text, 5, text, 1, 0), kDeclined);
  const Ref word = Text(std::string(999, 'a') + "ba");
  EXPECT_EQ(FindBytes(huge, 9999, word, word.length(), 0), kDeclined);
  const Ref number = Array(Ints{1, 2});
  EXPECT_EQ(MultiplyNumbers(number, 1, number, 1, number), kDeclined);
  EXPECT_EQ(MultiplyNumbers(number, 2, number, 2, Array(Ints(3))), kDeclined);
}

TEST_P(Routines, CopyBytesThatOverlap) {
  const std::vector<uint8_t> bytes = Random<uint8_t>(24);
  for (size_t count = 0; count <= 20; ++count) {
    const Ref array = Array(bytes);
    CopyBytes(array, 12, array, 13, count);
    std::vector<uint8_t> expected = bytes;
    std::copy_n(bytes.begin(), count, expected.begin() + 1);
    EXPECT_EQ(ContentOf<uint8_t>(array), expected);
  }
}

TEST_P(Routines, CopyLongRunsAtAnyDistance) {
  const std::vector<uint8_t> bytes = Random<uint8_t>(9000);
  const Ref array = Array(bytes);
  for (const size_t count : {2048, 2049, 2175, 3000}) {
    for (const size_t far : {1, 40, 2100, 3001, 4096, 4101, 5000}) {
      for (const auto [from, to] : {std::array<size_t, 2>{3, 3 + far},
                                    std::array<size_t, 2>{3 + far, 3}}) {
        std::ranges::copy(bytes, array.Elements<uint8_t>().begin());
        CopyBytes(array, 12 + from, array, 12 + to, count);
        std::vector<uint8_t> expected = bytes;
        std::copy_n(&bytes[from], count, &expected[to]);
        EXPECT_EQ(ContentOf<uint8_t>(array), expected);
      }
    }
  }
}

Ints Product(const Ints& x, const Ints& y) {
  Ints product(x.size() + y.size());
  for (size_t i = x.size(); i-- > 0;) {
    uint64_t carry = 0;
    for (size_t j = y.size(); j-- > 0; carry >>= 32) {
      carry += uint64_t{x[i]} * y[j] + product[i + j + 1];
      product[i + j + 1] = static_cast<uint32_t>(carry);
    }
    product[i] = static_cast<uint32_t>(carry);
  }
  return product;
}

// A number of more than 512 ints is taken in pieces.
TEST_P(Routines, MultiplyNumbersOfOddAndEvenLengths) {
  for (const int m : {1, 2, 3, 8, 512, 513, 1025}) {
    for (const int n : {1, 2, 5, 512}) {
      for (const bool is_greatest : {false, true}) {
        const Ints x = is_greatest ? Ints(m, UINT32_MAX) : Random<uint32_t>(m);
        const Ints y = is_greatest ? Ints(n, UINT32_MAX) : Random<uint32_t>(n);
        const Ref product = Array(Random<uint32_t>(m + n));
        ASSERT_EQ(MultiplyNumbers(Array(x), m, Array(y), n, product), 0);
        EXPECT_EQ(ContentOf<uint32_t>(product), Product(x, y)) << m << ' ' << n;
      }
    }
  }
}

// With the modulus 2^(32 * length) - 1, Montgomery's factor is 1, and the
// answer is the sum of the product's halves with its carry brought around.
TEST_P(Routines, MultiplyModulo) {
  for (const int length : {2, 4, 6, 64, 512}) {
    const Ints x = Random<uint32_t>(length);
    const Ints y = Random<uint32_t>(length);
    const Ints whole = Product(x, y);
    Ints expected(whole.begin(), whole.begin() + length);
    uint64_t carry = 0;
    for (const bool adds_low_half : {true, false}) {
      for (int i = length; i-- > 0; carry >>= 32) {
        carry +=
            uint64_t{expected[i]} + (adds_low_half ? whole[length + i] : 0);
        expected[i] = static_cast<uint32_t>(carry);
      }
    }
    const Ref product = Array(Ints(length));
    ASSERT_EQ(
        MultiplyModulo(Array(x), Array(y), Array(Ints(length, UINT32_MAX)),
                       length, 1, product),
        0);
    EXPECT_EQ(ContentOf<uint32_t>(product), expected) << length;
  }
}

TEST_P(Routines, TakeRemaindersAsFmodDoes) {
  for (const double a :
       {5.5, -5.5, -6.0, -0.0, 4e18, 7e19, 1e-292, 1e308, 5e-324}) {
    for (const double b : {2.0, -0.3, 3e-293, 3e307, 1e-310, HUGE_VAL}) {
      EXPECT_EQ(DoubleRemainder(a, b), std::fmod(a, b));
      EXPECT_EQ(std::signbit(DoubleRemainder(a, b)), std::signbit(a));
    }
    EXPECT_TRUE(std::isnan(DoubleRemainder(a, 0)));
    EXPECT_TRUE(std::isnan(DoubleRemainder(HUGE_VAL, a)));
    EXPECT_TRUE(std::isnan(DoubleRemainder(a, NAN)));
  }
}

// Next to a multiple, the quotient's rounding can mislead.
TEST_P(Routines, TakeRemaindersNextToMultiples) {
  for (const uint64_t bits : Random<uint64_t>(20'000)) {
    const auto b = std::bit_cast<double>(bits >> 2);
    const double multiple =
        b * static_cast<double>((bits * bits >> 32 >> bits % 32) + 1);
    for (const double a :
         {multiple, std::nextafter(multiple, 0), -1.3 * multiple}) {
      ASSERT_EQ(DoubleRemainder(a, b), std::fmod(a, b)) << a << ' ' << b;
    }
    const auto y = std::bit_cast<float>(static_cast<uint32_t>(bits) >> 2);
    const float near = y * static_cast<float>((bits >> 32 >> bits % 32) + 1);
    for (const float x : {near, std::nextafter(near, 0.0F), -1.3F * near}) {
      ASSERT_EQ(FloatRemainder(x, y), std::fmod(x, y)) << x << ' ' << y;
    }
  }
}

uint32_t CrcByBits(uint32_t crc, uint8_t byte, uint32_t polynomial) {
  crc ^= byte;
  for (int i = 0; i < 8; ++i) crc = crc >> 1 ^ (crc & 1) * polynomial;
  return crc;
}

TEST_P(Routines, ChecksumAtEveryLength) {
  const std::vector<uint8_t> bytes = Random<uint8_t>(3300);
  const Ref array = Array(bytes);
  uint32_t zip = ~5U;
  uint32_t castagnoli = 5;
  uint32_t first = 65520, second = 65519;
  for (int count = 0; count < 3299; ++count) {
    if (__builtin_cpu_supports("pclmul")) {
      EXPECT_EQ(Crc32(5, array, 1, count), ~zip);
    }
    EXPECT_EQ(Crc32c(5, array, 1, count + 1), castagnoli);
    if (HasAvx2AndAes()) {
      EXPECT_EQ(Adler32(65519U << 16 | 65520, array, 1, count),
                second << 16 | first);
    }
    EXPECT_EQ(Crc32OfByte(~zip, bytes[count + 1]),
              ~CrcByBits(zip, bytes[count + 1], 0xedb88320));
    first = (first + bytes[count + 1]) % 65521;
    second = (second + first) % 65521;
    zip = CrcByBits(zip, bytes[count + 1], 0xedb88320);
    castagnoli = CrcByBits(castagnoli, bytes[count + 1], 0x82f63b78);
  }
}

TEST_P(Routines, SortEachTypeOfElement) {
  if (!extensions().has_avx2) GTEST_SKIP();
  CheckSorting<int32_t>(jit::Cell::kInt);
  CheckSorting<int64_t>(jit::Cell::kLong);
  CheckSorting<float>(jit::Cell::kFloat);
  CheckSorting<double>(jit::Cell::kDouble);
}

TEST_P(Routines, DigestAlikeOnEveryProcessor) {
  const Ref message = Array(Random<uint8_t>(385));
  const std::vector<uint64_t> start = Random<uint64_t>(25);
  const auto digest = [&] {
    const Ref state = Array(start);
    EXPECT_EQ(Sha512(state, message, 1, 257), 385);
    EXPECT_EQ(Keccak(state), 0);
    return ContentOf<uint64_t>(state);
  };
  const std::vector<uint64_t> here = digest();
  extensions() =
      GetParam() == Processor::kOldest ? DetectExtensions() : Extensions{};
  EXPECT_EQ(digest(), here);
}

// Any round keys will do. The counter's low half overflows on the way.
TEST_P(Routines, CryptInBulkAsByBlocks) {
  if (!HasAvx2AndAes()) GTEST_SKIP();
  for (int size = 0; size < 120 * 16; size += size < 40 * 16 ? 16 : 7 * 16) {
    const Ref keys = Array(Random<uint32_t>(44 + size % 3 * 8));
    const Bytes text = Random<uint8_t>(size);
    const Ref in = Array(text);
    const Ref out = Array(text);
    const Ref expected = Array(text);
    for (int at = 0; at < size; at += 16) {
      DecryptAes(keys, in, at, expected, at);
    }
    EXPECT_EQ(DecryptEcb(keys, in, 0, size, out, 0), size);
    EXPECT_EQ(ContentOf<uint8_t>(out), ContentOf<uint8_t>(expected));

    Bytes counter(16, 0xff);
    counter[3] = 7;
    counter[15] = 0xec;
    Bytes wanted = ContentOf<uint8_t>(expected);
    for (int at = 0; at < size; ++at) {
      wanted[at] ^= at < 16 ? counter[at] : text[at - 16];
    }
    DecryptCbc(keys, Array(counter), in, 0, size, out, Extra(0));
    EXPECT_EQ(ContentOf<uint8_t>(out), wanted);

    const Ref next = Array(counter);
    const Ref pad = Array(counter);
    const int first = size / 7;
    const auto used = static_cast<int32_t>(CryptCtr(
        keys, next, pad, in, 0, out, Extra(0), Extra(first), Extra(16)));
    CryptCtr(keys, next, pad, in, first, out, Extra(first), Extra(size - first),
             Extra(used));
    for (int at = 0; at < size; at += 16) {
      EncryptAes(keys, Array(counter), 0, expected, at);
      for (int i = 15; ++counter[i] == 0;) --i;
    }
    wanted = ContentOf<uint8_t>(expected);
    for (int at = 0; at < size; ++at) wanted[at] ^= text[at];
    EXPECT_EQ(ContentOf<uint8_t>(out), wanted);
    EXPECT_EQ(ContentOf<uint8_t>(next), counter);
  }
}

TEST_P(Routines, HashInBulkAsByBlocks) {
  if (!__builtin_cpu_supports("pclmul")) GTEST_SKIP();
  const Ref text = Array(Random<uint8_t>(1600));
  std::vector<uint64_t> key = Random<uint64_t>(2);
  key.resize(18);
  const Ref table = Array(key);
  const std::vector<uint64_t> start = Random<uint64_t>(2);
  const Ref by_blocks = Array(start);
  for (int blocks = 1; blocks <= 100; ++blocks) {
    ASSERT_EQ(Ghash(text, 16 * (blocks - 1), 1, by_blocks, table), 0);
    const Ref in_bulk = Array(start);
    Ghash(text, 0, blocks, in_bulk, table);
    EXPECT_EQ(ContentOf<uint64_t>(in_bulk), ContentOf<uint64_t>(by_blocks));
  }
}

}  // namespace
}  // namespace tenon::vm::compiler::routines
