// AES in its modes, and GCM's hash, on the instructions that processors have
// for them. No address depends on a key or a text, and no branch but one that a
// hash key of zero would take.
//
// A vector is of one block or, with VAES and VPCLMULQDQ, of two. The rounds are
// in assembly, where one source does for both. With AVX-512, long runs of the
// two halves of GCM go four blocks at a time.

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Block = __m128i;
using TwoBlocks = __m256i;
using FourBlocks = __m512i;

constexpr int64_t kBlock = sizeof(Block);

enum class Direction : uint8_t { kEncrypt, kDecrypt };

Block Reversal() {
  return _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
Block ReverseBytes(Block block) { return _mm_shuffle_epi8(block, Reversal()); }
[[gnu::target("avx2")]] TwoBlocks ReverseBytes(TwoBlocks blocks) {
  return _mm256_shuffle_epi8(blocks, _mm256_broadcastsi128_si256(Reversal()));
}
[[gnu::target("avx512bw")]] FourBlocks ReverseBytes(FourBlocks blocks) {
  return _mm512_shuffle_epi8(blocks, _mm512_broadcast_i32x4(Reversal()));
}
Block SwapHalves(Block block) {
  return _mm_shuffle_epi32(block, _MM_SHUFFLE(1, 0, 3, 2));
}

// `first`, and `second` if there is room.
template <typename Vector>
[[gnu::target("avx2")]] Vector Join(Block first, Block second) {
  if constexpr (sizeof(Vector) == kBlock) {
    return first;
  } else {
    return _mm256_set_m128i(second, first);
  }
}

// The library's round keys are big-endian ints. For decryption the last one
// comes first.
template <Direction kDirection>
class RoundKeys {
 public:
  explicit RoundKeys(Ref keys)
      : ints_(ElementsOf<uint32_t>(keys)), rounds_(keys.length() / 4 - 1) {}

  int64_t rounds() const { return rounds_; }
  Block ForRound(int64_t round) const { return At(round + kShift); }
  Block ForLastRound() const { return At(kShift == 0 ? rounds_ : 0); }

 private:
  static constexpr int kShift = kDirection == Direction::kEncrypt ? 0 : 1;

  Block At(int64_t index) const {
    return _mm_shuffle_epi8(
        Load(ints_ + 4 * index),
        _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
  }

  const uint32_t* ints_;
  int64_t rounds_;
};

template <Direction kDirection>
[[gnu::target("aes")]] Block CryptBlock(RoundKeys<kDirection> keys,
                                        Block block) {
  constexpr bool kEncrypts = kDirection == Direction::kEncrypt;
  block ^= keys.ForRound(0);
#pragma clang loop unroll(disable)
  for (int64_t round = 1; round < keys.rounds(); ++round) {
    block = kEncrypts ? _mm_aesenc_si128(block, keys.ForRound(round))
                      : _mm_aesdec_si128(block, keys.ForRound(round));
  }
  return kEncrypts ? _mm_aesenclast_si128(block, keys.ForLastRound())
                   : _mm_aesdeclast_si128(block, keys.ForLastRound());
}

// What is left to do, in whole blocks.
struct Texts {
  bool are_there() const { return in != nullptr && out != nullptr; }

  const uint8_t* in;
  uint8_t* out;
  int64_t size;
};

Texts TextsOf(Ref keys, Ref from, int32_t from_index, Ref to, int32_t to_index,
              int32_t size) {
  if (!keys) return {};
  return {Run<uint8_t>(from, from_index, size, kMaxStreamedBytes),
          Run<uint8_t>(to, to_index, size, kMaxStreamedBytes), size & -kBlock};
}

// A mode says what goes into the cipher for the text at `in`, and what is added
// to the cipher's result. Both are asked for the vectors in their order.
struct Codebook {
  template <typename Vector>
  [[gnu::target("avx2")]] Vector Input(const uint8_t* in) {
    return LoadVector<Vector>(in);
  }
  template <typename Vector>
  [[gnu::target("avx2")]] Vector Addend(const uint8_t* /*in*/) {
    return {};
  }
};

struct Unchaining : Codebook {
  template <typename Vector>
  [[gnu::target("avx2")]] Vector Addend(const uint8_t* in) {
    const auto before = Join<Vector>(previous, Load(in));
    previous = Load(in + sizeof(Vector) - kBlock);
    return before;
  }

  Block previous;
};

// It does not carry into the counter's high half.
struct Counting {
  template <typename Vector>
  [[gnu::target("avx2")]] Vector Input(const uint8_t* /*in*/) {
    constexpr int64_t kStep = sizeof(Vector) / kBlock;
    const Vector input = ReverseBytes(LoadVector<Vector>(&counters));
    counters += TwoBlocks{kStep, 0, kStep, 0};
    return input;
  }
  template <typename Vector>
  [[gnu::target("avx2")]] Vector Addend(const uint8_t* in) {
    return LoadVector<Vector>(in);
  }

  TwoBlocks counters;  // The next two, as little-endian numbers.
};

// An instruction takes several cycles, so `kCount` vectors go through the
// rounds side by side.
template <typename Vector, int kCount, Direction kDirection, typename Mode>
[[gnu::target("avx2"), gnu::always_inline]] inline void CryptGroups(
    RoundKeys<kDirection> keys, Mode& mode, Texts& texts) {
  constexpr bool kEncrypts = kDirection == Direction::kEncrypt;
  constexpr int64_t kSize = sizeof(Vector);
  for (; texts.size >= kCount * kSize; texts.size -= kCount * kSize) {
    Vector states[kCount];
    auto key = Join<Vector>(keys.ForRound(0), keys.ForRound(0));
#pragma clang loop unroll(full)
    for (int i = 0; i < kCount; ++i) {
      states[i] = mode.template Input<Vector>(texts.in + i * kSize) ^ key;
    }
#pragma clang loop unroll(disable)
    for (int64_t round = 1; round < keys.rounds(); ++round) {
      key = Join<Vector>(keys.ForRound(round), keys.ForRound(round));
#pragma clang loop unroll(full)
      for (Vector& state : states) {
        asm(".if %c2; vaesenc %1, %0, %0; .else; vaesdec %1, %0, %0; .endif"
            : "+x"(state)
            : "x"(key), "i"(kEncrypts));
      }
    }
    key = Join<Vector>(keys.ForLastRound(), keys.ForLastRound());
#pragma clang loop unroll(full)
    for (Vector& state : states) {
      asm(".if %c2; vaesenclast %1, %0, %0; .else; vaesdeclast %1, %0, %0; "
          ".endif"
          : "+x"(state)
          : "x"(key), "i"(kEncrypts));
      Store(texts.out, state ^ mode.template Addend<Vector>(texts.in));
      texts.in += kSize;
      texts.out += kSize;
    }
  }
}

template <Direction kDirection, typename Mode>
[[gnu::target("avx2"), gnu::always_inline]] inline void Crypt(Ref round_keys,
                                                              Mode& mode,
                                                              Texts texts) {
  const RoundKeys<kDirection> keys(round_keys);
  if (extensions().has_wide_crypto) {
    CryptGroups<TwoBlocks, 8>(keys, mode, texts);
    CryptGroups<TwoBlocks, 2>(keys, mode, texts);
  } else {
    CryptGroups<Block, 8>(keys, mode, texts);
  }
  CryptGroups<Block, 1>(keys, mode, texts);
}

// Counter mode for as many whole groups as there are. Returns their size.
[[gnu::target("avx512bw,vaes")]] int64_t CountInFours(
    RoundKeys<Direction::kEncrypt> keys, Block counter, Texts texts) {
  constexpr int64_t kSize = sizeof(FourBlocks);
  constexpr int kCount = 8;
  FourBlocks counters =
      _mm512_broadcast_i32x4(counter) + FourBlocks{0, 0, 1, 0, 2, 0, 3, 0};
  int64_t done = 0;
  while (texts.size - done >= kCount * kSize) {
    FourBlocks states[kCount];
    FourBlocks key = _mm512_broadcast_i32x4(keys.ForRound(0));
#pragma clang loop unroll(full)
    for (FourBlocks& state : states) {
      state = ReverseBytes(counters) ^ key;
      counters += FourBlocks{4, 0, 4, 0, 4, 0, 4, 0};
    }
#pragma clang loop unroll(disable)
    for (int64_t round = 1; round < keys.rounds(); ++round) {
      key = _mm512_broadcast_i32x4(keys.ForRound(round));
#pragma clang loop unroll(full)
      for (FourBlocks& state : states) state = _mm512_aesenc_epi128(state, key);
    }
    key = _mm512_broadcast_i32x4(keys.ForLastRound());
#pragma clang loop unroll(full)
    for (const FourBlocks& state : states) {
      _mm512_storeu_si512(texts.out + done,
                          _mm512_aesenclast_epi128(state, key) ^
                              _mm512_loadu_si512(texts.in + done));
      done += kSize;
    }
  }
  return done;
}

template <Direction kDirection>
int64_t CryptOne(Ref keys, Texts texts) {
  if (!texts.are_there()) return kDeclined;
  Store(texts.out, CryptBlock(RoundKeys<kDirection>(keys), Load(texts.in)));
  return 0;
}

template <Direction kDirection>
[[gnu::target("avx2")]] int64_t CryptEach(Ref keys, Texts texts) {
  if (!texts.are_there()) return kDeclined;
  Codebook mode;
  Crypt<kDirection>(keys, mode, texts);
  return texts.size;
}

// GCM's field has its polynomials' lowest power in the highest bit. A factor
// that is made of the key is kept divided by x, which makes up for that order.
template <typename Vector>
struct Product {
  Vector low = {};
  Vector middle = {};
  Vector high = {};
};

// The low half is folded away 64 bits at a time, with x^128 = x^7 + x^2 + x
// + 1.
[[gnu::target("pclmul")]] Block Reduce(const Product<Block>& product) {
  const Block fold = _mm_set_epi64x(0, int64_t{0xc2} << 56);
  Block low = product.low ^ _mm_slli_si128(product.middle, 8);
  for (int i = 0; i < 2; ++i) {
    low = SwapHalves(low) ^ _mm_clmulepi64_si128(low, fold, 0x00);
  }
  return low ^ product.high ^ _mm_srli_si128(product.middle, 8);
}

[[gnu::target("pclmul")]] void AddProduct(Product<Block>& sum, Block a,
                                          Block b) {
  sum.low ^= _mm_clmulepi64_si128(a, b, 0x00);
  sum.middle ^=
      _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
  sum.high ^= _mm_clmulepi64_si128(a, b, 0x11);
}

[[gnu::target("pclmul")]] Block GaloisProduct(Block a, Block b) {
  Product<Block> product;
  AddProduct(product, a, b);
  return Reduce(product);
}

// So many blocks share one reduction, each with a power of the key of its own.
constexpr int64_t kPowers = 8;

// `powers` has them from the highest down.
[[gnu::target("avx2,vpclmulqdq")]] Block HashInPairs(Block hash,
                                                     const uint8_t* at,
                                                     int64_t groups,
                                                     const uint8_t* powers) {
  for (; groups > 0; --groups, at += kPowers * kBlock) {
    Product<TwoBlocks> sum;
    // Last comes the pair that has to wait for the hash.
#pragma clang loop unroll(full)
    for (int64_t i = kPowers - 2; i >= 0; i -= 2) {
      TwoBlocks a = ReverseBytes(LoadVector<TwoBlocks>(at + i * kBlock));
      if (i == 0) a ^= _mm256_zextsi128_si256(hash);
      const auto b = LoadVector<TwoBlocks>(powers + i * kBlock);
      sum.low ^= _mm256_clmulepi64_epi128(a, b, 0x00);
      sum.middle ^= _mm256_clmulepi64_epi128(a, b, 0x01) ^
                    _mm256_clmulepi64_epi128(a, b, 0x10);
      sum.high ^= _mm256_clmulepi64_epi128(a, b, 0x11);
    }
    const auto both = [](const TwoBlocks& pair) {
      return Load(&pair) ^ Load(reinterpret_cast<const Block*>(&pair) + 1);
    };
    hash = Reduce({both(sum.low), both(sum.middle), both(sum.high)});
  }
  return hash;
}

[[gnu::target("avx512bw")]] Block SumOfBlocks(FourBlocks blocks) {
  const TwoBlocks pair =
      _mm512_castsi512_si256(blocks) ^ _mm512_extracti64x4_epi64(blocks, 1);
  return _mm256_castsi256_si128(pair) ^ _mm256_extracti128_si256(pair, 1);
}

// A group is twice as long here, or it would only wait for the last reduction.
// The library has no room for the higher powers, so each call makes them.
[[gnu::target("avx512bw,pclmul,vpclmulqdq")]] Block HashInFours(
    Block hash, const uint8_t* at, int64_t groups, const uint8_t* lower) {
  Block powers[2 * kPowers];
  for (int64_t i = 0; i < kPowers; ++i) {
    powers[kPowers + i] = Load(lower + i * kBlock);
    powers[i] = GaloisProduct(powers[kPowers + i], Load(lower));
  }
  for (; groups > 0; --groups, at += sizeof(powers)) {
    Product<FourBlocks> sum;
#pragma clang loop unroll(full)
    for (int64_t i = 2 * kPowers - 4; i >= 0; i -= 4) {
      FourBlocks a = ReverseBytes(_mm512_loadu_si512(at + i * kBlock));
      if (i == 0) a ^= _mm512_zextsi128_si512(hash);
      const FourBlocks b = _mm512_loadu_si512(&powers[i]);
      sum.low ^= _mm512_clmulepi64_epi128(a, b, 0x00);
      sum.middle ^= _mm512_clmulepi64_epi128(a, b, 0x01) ^
                    _mm512_clmulepi64_epi128(a, b, 0x10);
      sum.high ^= _mm512_clmulepi64_epi128(a, b, 0x11);
    }
    hash = Reduce(
        {SumOfBlocks(sum.low), SumOfBlocks(sum.middle), SumOfBlocks(sum.high)});
  }
  return hash;
}

}  // namespace

int64_t EncryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index) {
  return CryptOne<Direction::kEncrypt>(
      keys, TextsOf(keys, from, from_index, to, to_index, kBlock));
}

int64_t DecryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index) {
  return CryptOne<Direction::kDecrypt>(
      keys, TextsOf(keys, from, from_index, to, to_index, kBlock));
}

int64_t EncryptEcb(Ref keys, Ref from, int32_t from_index, int32_t size, Ref to,
                   int32_t to_index) {
  return CryptEach<Direction::kEncrypt>(
      keys, TextsOf(keys, from, from_index, to, to_index, size));
}

int64_t DecryptEcb(Ref keys, Ref from, int32_t from_index, int32_t size, Ref to,
                   int32_t to_index) {
  return CryptEach<Direction::kDecrypt>(
      keys, TextsOf(keys, from, from_index, to, to_index, size));
}

[[gnu::target("avx2,aes")]] int64_t EncryptCbc(Ref keys, Ref previous, Ref from,
                                               int32_t from_index, int32_t size,
                                               Ref to, Extra to_index) {
  const Texts texts = TextsOf(keys, from, from_index, to, *to_index, size);
  auto* chain = Run<uint8_t>(previous, 0, kBlock);
  if (!texts.are_there() || chain == nullptr || size > kMaxBytes) {
    return kDeclined;
  }
  const RoundKeys<Direction::kEncrypt> round_keys(keys);
  Block block = Load(chain);
  for (int64_t at = 0; at < texts.size; at += kBlock) {
    block = CryptBlock(round_keys, block ^ Load(texts.in + at));
    Store(texts.out + at, block);
  }
  Store(chain, block);
  return texts.size;
}

[[gnu::target("avx2")]] int64_t DecryptCbc(Ref keys, Ref previous, Ref from,
                                           int32_t from_index, int32_t size,
                                           Ref to, Extra to_index) {
  const Texts texts = TextsOf(keys, from, from_index, to, *to_index, size);
  auto* chain = Run<uint8_t>(previous, 0, kBlock);
  if (!texts.are_there() || chain == nullptr) return kDeclined;
  Unchaining mode = {.previous = Load(chain)};
  Crypt<Direction::kDecrypt>(keys, mode, texts);
  Store(chain, mode.previous);
  return texts.size;
}

[[gnu::target("avx2,aes")]] int64_t CryptCtr(Ref keys, Ref counter, Ref pad,
                                             Ref from, int32_t from_index,
                                             Ref to, Extra to_index, Extra size,
                                             Extra used) {
  Texts texts = TextsOf(keys, from, from_index, to, *to_index, *size);
  auto* next = Run<uint8_t>(counter, 0, kBlock);
  auto* stream = Run<uint8_t>(pad, 0, kBlock);
  int64_t spent = *used;
  if (!texts.are_there() || next == nullptr || stream == nullptr || spent < 0) {
    return kDeclined;
  }
  int64_t left = *size;
  const auto spend_pad = [&] {
    for (; left > 0 && spent < kBlock; --left) {
      *texts.out++ = *texts.in++ ^ stream[spent++];
    }
  };
  spend_pad();
  auto number = std::bit_cast<__uint128_t>(ReverseBytes(Load(next)));
  while (left >= kBlock) {
    const uint64_t more =
        std::min<uint64_t>(left / kBlock - 1, ~static_cast<uint64_t>(number));
    texts.size = static_cast<int64_t>(more + 1) * kBlock;
    if (const int64_t done =
            extensions().has_widest_crypto
                ? CountInFours(RoundKeys<Direction::kEncrypt>(keys),
                               std::bit_cast<Block>(number), texts)
                : 0) {
      texts.size = done;
    } else {
      Counting mode = {Join<TwoBlocks>(std::bit_cast<Block>(number),
                                       std::bit_cast<Block>(number + 1))};
      Crypt<Direction::kEncrypt>(keys, mode, texts);
    }
    number += texts.size / kBlock;
    texts.in += texts.size;
    texts.out += texts.size;
    left -= texts.size;
  }
  if (left > 0) {
    Store(stream, CryptBlock(RoundKeys<Direction::kEncrypt>(keys),
                             ReverseBytes(std::bit_cast<Block>(number++))));
    spent = 0;
    spend_pad();
  }
  Store(next, ReverseBytes(std::bit_cast<Block>(number)));
  return spent;
}

// The state and the key are two longs each, the high one first. After the key
// the library leaves room for its powers, which is zero until they are needed.
[[gnu::target("pclmul")]] int64_t Ghash(Ref bytes, int32_t index,
                                        int32_t blocks, Ref state, Ref key) {
  const uint8_t* at =
      Run<uint8_t>(bytes, index, blocks * kBlock, kMaxStreamedBytes);
  auto* halves = Run<int64_t>(state, 0, 2);
  auto* h = Run<uint64_t>(key, 0, 2 + 2 * kPowers);
  if (at == nullptr || halves == nullptr || h == nullptr) return kDeclined;
  const uint64_t odd = -(h[0] >> 63);
  const Block factor =
      _mm_set_epi64x(static_cast<int64_t>((h[0] << 1 | h[1] >> 63) ^
                                          (odd & uint64_t{0xc2} << 56)),
                     static_cast<int64_t>(h[1] << 1 ^ (odd & 1)));
  Block hash = SwapHalves(Load(halves));
  auto* powers = reinterpret_cast<uint8_t*>(h + 2);
  const auto power = [&](int64_t n) { return powers + (kPowers - n) * kBlock; };
  if (blocks < kPowers) {
    for (; blocks > 0; --blocks, at += kBlock) {
      hash = GaloisProduct(hash ^ ReverseBytes(Load(at)), factor);
    }
  } else if ((h[2] | h[3]) == 0) {
    Store(power(1), factor);
    for (int64_t n = 2; n <= kPowers; ++n) {
      Store(power(n),
            GaloisProduct(Load(power(n / 2)), Load(power(n - n / 2))));
    }
  }
  if (blocks >= 8 * kPowers && extensions().has_widest_crypto) {
    const int64_t groups = blocks / (2 * kPowers);
    hash = HashInFours(hash, at, groups, powers);
    at += groups * 2 * kPowers * kBlock;
    blocks %= 2 * kPowers;
  }
  if (blocks >= kPowers && extensions().has_wide_crypto) {
    hash = HashInPairs(hash, at, blocks / kPowers, powers);
    at += blocks / kPowers * kPowers * kBlock;
    blocks %= kPowers;
  }
  for (; blocks > 0; blocks -= kPowers, at += kPowers * kBlock) {
    const int64_t count = std::min<int64_t>(blocks, kPowers);
    Product<Block> sum;
    for (int64_t i = 1; i < count; ++i) {
      AddProduct(sum, ReverseBytes(Load(at + i * kBlock)),
                 Load(power(count - i)));
    }
    AddProduct(sum, hash ^ ReverseBytes(Load(at)), Load(power(count)));
    hash = Reduce(sum);
  }
  Store(halves, SwapHalves(hash));
  return 0;
}

}  // namespace tenon::vm::compiler::routines
