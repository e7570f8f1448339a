// What one compilation learnt from the VM.
//
// The compiler sees the VM only through the questions of jit::Runtime. So its
// code is right in any process that gives the same answers, whatever else has
// changed. A transcript lists them, and names no class, method or object: each
// is a *term*, numbered in the order in which it first came up in an answer,
// from the compiled method on. Asking again thus checks the code, and finds
// what to link it to.
//
// Left out are profiles, on which code bets only behind a guard, and answers of
// "unknown", which compile to a trap or to the general case.

#ifndef TENON_VM_COMPILATION_REUSE_TRANSCRIPT_H_
#define TENON_VM_COMPILATION_REUSE_TRANSCRIPT_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <unordered_set>

#include "jit/runtime.h"
#include "vm/core/class_table.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

using Term = uint16_t;
inline constexpr Term kNoTerm = 0;
inline constexpr Term kCompiledMethod = 1;

// By the number of terms that they take. Most are those of jit::Runtime.
enum class Question : uint8_t {
  kPrimitiveArrayClass,  // detail: the Cell.
  // A class with the fingerprint in `digest`, for one that a profile named. Any
  // will do, since all that matters of it is asked afterwards.
  kSomeClass,

  kDescribeClass,
  kDescribeInstance,
  kIsInitialized,
  kArrayClassOf,
  kDeclaredClass,   // number: where the descriptor is.
  kFieldOffset,     // number: where the name is, and then the descriptor.
  kDescribeMethod,  // detail: whether it has run.
  kFieldAt,         // number: the bci. detail: whether it was constant.
  kCallAt,          // number: the bci.
  kClassAt,         // number: the pool index,
  kConstantAt,      // and likewise.
  kClassOf,
  kMirrorOf,
  kClassMirroredBy,
  kRead,  // number: the offset. detail: the Cell.

  kIsSubtype,
  kLink,

  // The method, the selector and the class. detail: the kind of call.
  kSelect,
  kSelectUnique,
};

constexpr size_t OperandCount(Question question) {
  if (question < Question::kDescribeClass) return 0;
  if (question < Question::kIsSubtype) return 1;
  return question < Question::kSelect ? 2 : 3;
}

struct Step {
  friend bool operator==(const Step&, const Step&) = default;

  Question question;
  uint8_t detail = 0;
  uint16_t unused = 0;
  uint32_t number = 0;
  // The operands, and then the answer's handles. One that was unknown is
  // kNoTerm, and may be anything the next time.
  std::array<Term, 4> terms = {};
  uint64_t digest = 0;
};

// The handles in an answer, and a hash of the rest.
struct Answer {
  std::array<uintptr_t, 3> handles = {};
  uint64_t digest = 0;
};

uint64_t Digest(std::initializer_list<uint64_t> facts);

template <typename Handle>
  requires std::is_enum_v<Handle>
Answer Summarize(Handle handle) {
  return {.handles = {static_cast<uintptr_t>(handle)}};
}
Answer Summarize(const jit::ClassFacts& facts);
Answer Summarize(const jit::InstanceFacts& facts);
Answer Summarize(const Method& method, const jit::MethodFacts& facts);
Answer Summarize(const jit::FieldFacts& facts);
Answer Summarize(const jit::CallFacts& facts);
Answer Summarize(jit::Value value);

// Stands for a class's bytes. An array has none, and neither has a class that
// an agent changed: its frames may run any of its versions, and its pool holds
// the constants of all. Nothing that rests on such a class is kept, or matches.
inline constexpr uint64_t kNoFingerprint = 0;
uint64_t FingerprintOf(const Class& klass);
using Fingerprints = std::unordered_set<uint64_t>;

// The same in every process for a method of a class with the same bytes.
enum class MethodKey : uint64_t {};
inline constexpr MethodKey kNoKey{};
MethodKey KeyOf(const Method& method);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_TRANSCRIPT_H_
