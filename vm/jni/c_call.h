// Calling any C function, with no machine code made for it.
//
// The System V convention passes the first six integers and the first eight
// floating-point values in registers, each kind counted by itself, and the rest
// on the stack in order. A callee ignores whatever it did not ask for. So a
// call with every argument register filled, and a large enough struct by value
// after them, suits any function; and a struct of two words receives whichever
// registers the result is in. Only a plan is needed, of which Java slot goes to
// which of the call's *words*: the integer registers, the vector registers, and
// then the stack.

#ifndef TENON_VM_JNI_C_CALL_H_
#define TENON_VM_JNI_C_CALL_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace tenon::vm::jni {

inline constexpr size_t kFirstVectorWord = 6;
inline constexpr size_t kFirstStackWord = kFirstVectorWord + 8;
inline constexpr size_t kMostWords = kFirstStackWord + 256;

template <typename First, typename Second>
struct ResultPair {
  First first;
  Second second;
};
using MixedResult = ResultPair<uint64_t, double>;  // rax and xmm0

// Calls come in a few sizes. This passes `use` the smallest that has `words`,
// as a compile-time constant.
template <typename Use>
auto WithCallSize(size_t words, const Use& use) {
  constexpr size_t kWithSomeStack = kFirstStackWord + 8;
  if (words <= kFirstVectorWord) {
    return use(std::integral_constant<size_t, kFirstVectorWord>());
  }
  if (words <= kFirstStackWord) {
    return use(std::integral_constant<size_t, kFirstStackWord>());
  }
  return words <= kWithSomeStack
             ? use(std::integral_constant<size_t, kWithSomeStack>())
             : use(std::integral_constant<size_t, kMostWords>());
}

// The call is variadic, which tells a callee that is how many vector registers
// to save, and means nothing to any other.
template <typename Result, size_t size>
[[gnu::always_inline, clang::no_sanitize("function")]] inline Result CallC(
    void* function, const std::array<uint64_t, size>& words) {
  const auto call = [&](const auto&... rest) {
    return reinterpret_cast<Result (*)(...)>(function)(
        words[0], words[1], words[2], words[3], words[4], words[5], rest...);
  };
  if constexpr (size == kFirstVectorWord) {
    return call();
  } else {
    const auto call_with_vectors = [&](const auto&... stack) {
      const auto vector = [&](size_t i) {
        return std::bit_cast<double>(words[kFirstVectorWord + i]);
      };
      return call(vector(0), vector(1), vector(2), vector(3), vector(4),
                  vector(5), vector(6), vector(7), stack...);
    };
    if constexpr (size == kFirstStackWord) {
      return call_with_vectors();
    } else {
      std::array<uint64_t, size - kFirstStackWord> stack;
      std::copy(words.begin() + kFirstStackWord, words.end(), stack.begin());
      return call_with_vectors(stack);
    }
  }
}

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_C_CALL_H_
