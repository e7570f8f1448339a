// Compares the routines with plain loops, at each length around their blocks.
// The arrays are in a heap of the test's own, and no VM is started.

#include "vm/compilation/routines/routines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "heap/header.h"
#include "vm/core/metadata.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Ints = std::vector<uint32_t>;

class Routines : public testing::Test {
 protected:
  explicit Routines(uint32_t seed = 1) : random_(seed) {
    for (uint8_t shift = 0; shift < 3; ++shift) {
      classes_[shift].shape = {.kind = Shape::Kind::kPrimitiveArray,
                               .element_shift = shift,
                               .size = ArrayBaseOffset(1)};
      table_[1 << shift] = &classes_[shift];
    }
    heap_base = Address(reinterpret_cast<uintptr_t>(heap_.data()));
    class_table = table_.data();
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

 private:
  std::vector<uint64_t> heap_ = std::vector<uint64_t>(1 << 18);
  uint32_t top_ = 1;
  std::array<Class, 3> classes_;
  std::array<Class*, 5> table_ = {};
  std::mt19937 random_;
};

TEST_F(Routines, FindTheFirstDifferenceWhereverItIs) {
  for (int length = 0; length < 50; ++length) {
    const std::string text(length, 'a');
    const Ref plain = Text(text);
    EXPECT_EQ(EqualBytes(plain, Text(text)), 1);
    EXPECT_EQ(EqualBytes(plain, Text(text + 'a')), 0);
    EXPECT_EQ(CompareBytes(plain, Text(text + "bc")), -2);
    EXPECT_EQ(CountAscii(plain, 0, length), length);
    EXPECT_EQ(FindByte(plain, 0, 0, length), -1);
    for (int at = 0; at < length; ++at) {
      const Ref other = Text(std::string(text).replace(at, 1, "\xe1"));
      EXPECT_EQ(EqualBytes(plain, other), 0);
      EXPECT_EQ(CompareBytes(other, plain), 0xe1 - 'a');
      EXPECT_EQ(Mismatch(plain, 12, other, 12, length / 2, 1),
                at / 2 < length / 2 ? at / 2 : -1);
      EXPECT_EQ(CountAscii(other, 0, length), at);
      EXPECT_EQ(FindByte(other, 0xe1, at / 2, length), at);
    }
  }
}

TEST_F(Routines, FindNoByteOutsideTheRange) {
  for (int length = 1; length < 20; ++length) {
    const Ref text = Text('x' + std::string(length, 'a') + 'x');
    EXPECT_EQ(FindByte(text, 'x', 1, length + 1), -1);
    EXPECT_EQ(FindByte(text, 0, 1, length + 1), -1);
    EXPECT_EQ(FindByte(text, 'a', 0, length + 1), 1);
  }
}

TEST_F(Routines, FindAndNarrowCharacters) {
  for (int length = 1; length < 40; ++length) {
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
    }
  }
}

TEST_F(Routines, FindWordsAsStdStringDoes) {
  std::string text;
  for (const uint8_t byte : Random<uint8_t>(80)) text += "ab"[byte % 2];
  const Ref array = Text(text);
  for (int length = 1; length <= 20; ++length) {
    for (int start = 0; start + length <= 80; start += 3) {
      const std::string word = text.substr(start, length);
      for (const int from : {0, start, start + 1}) {
        EXPECT_EQ(FindBytes(array, 80, Text(word), length, from),
                  static_cast<int64_t>(text.find(word, from)));
      }
    }
  }
}

TEST_F(Routines, HashEachTypeOfElement) {
  CheckHash<uint8_t>(BasicType::kBoolean);
  CheckHash<int8_t>(BasicType::kByte);
  CheckHash<uint16_t>(BasicType::kChar);
  CheckHash<int16_t>(BasicType::kShort);
  CheckHash<int32_t>(BasicType::kInt);
}

TEST_F(Routines, DeclineWhatWouldThrowOrTakeLong) {
  const Ref text = Text("abcd");
  EXPECT_EQ(EqualBytes(text, nullptr), kDeclined);
  EXPECT_EQ(CountAscii(text, 1, 4), kDeclined);
  EXPECT_EQ(CountAscii(text, -1, 1), kDeclined);
  EXPECT_EQ(CountAscii(text, INT32_MAX, 1), kDeclined);
  EXPECT_EQ(WidenBytes(text, 0, Text("1234567"), 0, 4), kDeclined);
  const Ref huge = Text('x' + std::string(kMaxBytes, 'a'));
  EXPECT_EQ(FindByte(huge, 'x', 0, huge.length()), 0);
  EXPECT_EQ(FindByte(huge, 'y', 0, huge.length()), kDeclined);
  const Ref number = Array(Ints{1, 2});
  EXPECT_EQ(MultiplyNumbers(number, 1, number, 1, number), kDeclined);
  EXPECT_EQ(MultiplyNumbers(number, 2, number, 2, Array(Ints(3))), kDeclined);
}

TEST_F(Routines, CopyBytesThatOverlap) {
  const std::vector<uint8_t> bytes = Random<uint8_t>(24);
  for (size_t count = 0; count <= 20; ++count) {
    const Ref array = Array(bytes);
    CopyBytes(array, 12, array, 13, count);
    std::vector<uint8_t> expected = bytes;
    std::copy_n(bytes.begin(), count, expected.begin() + 1);
    EXPECT_EQ(ContentOf<uint8_t>(array), expected);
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
TEST_F(Routines, MultiplyNumbersOfOddAndEvenLengths) {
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
TEST_F(Routines, MultiplyModulo) {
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

TEST_F(Routines, TakeRemaindersAsFmodDoes) {
  for (const double a : {5.5, -5.5, -0.0, 1e308, 5e-324}) {
    for (const double b : {2.0, -0.3, 1e-310, HUGE_VAL}) {
      EXPECT_EQ(DoubleRemainder(a, b), std::fmod(a, b));
      EXPECT_EQ(std::signbit(DoubleRemainder(a, b)), std::signbit(a));
    }
    EXPECT_TRUE(std::isnan(DoubleRemainder(a, 0)));
  }
}

uint32_t CrcByBits(uint32_t crc, uint8_t byte, uint32_t polynomial) {
  crc ^= byte;
  for (int i = 0; i < 8; ++i) crc = crc >> 1 ^ (crc & 1) * polynomial;
  return crc;
}

TEST_F(Routines, ChecksumAtEveryLength) {
  const std::vector<uint8_t> bytes = Random<uint8_t>(300);
  const Ref array = Array(bytes);
  uint32_t zip = ~5U;
  uint32_t castagnoli = 5;
  for (int count = 0; count < 299; ++count) {
    if (__builtin_cpu_supports("pclmul")) {
      EXPECT_EQ(Crc32(5, array, 1, count), ~zip);
    }
    EXPECT_EQ(Crc32c(5, array, 1, count + 1), castagnoli);
    zip = CrcByBits(zip, bytes[count + 1], 0xedb88320);
    castagnoli = CrcByBits(castagnoli, bytes[count + 1], 0x82f63b78);
  }
}

}  // namespace
}  // namespace tenon::vm::compiler::routines
