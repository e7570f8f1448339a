// The description of a compiled frame at one safepoint: its stack map, and how
// to turn it into interpreter frames. It is a sequence of LEB128 numbers, with
// what is asked most often first:
//
//   record   count reference-word*  trap  count scope*  (count source*)*
//   scope    method bci lock-count flags
//
// There is a scope, and a list of sources, for each activation from the
// innermost outwards.

#ifndef TENON_JIT_CODE_FRAME_RECORD_H_
#define TENON_JIT_CODE_FRAME_RECORD_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

// Where an interpreter slot's value comes from.
struct Source {
  enum class Kind : uint8_t {
    kSmallConstant,
    kFrameWord,
    kHalfFrameWord,  // Its low half, with the rest taken as zero.
    kDatum,
  };
  static constexpr uint32_t kMaxIndex = UINT32_MAX >> 2;

  Kind kind = Kind::kSmallConstant;
  uint32_t index = 0;  // Or the constant.
};

// One activation. See `FrameState`.
struct Scope {
  MethodHandle method;
  uint32_t bci;
  uint32_t lock_count;
  Resume resume;
  bool has_handler;
};

// Appends a record to `method`, and returns its place. One that is the same as
// the record at `previous` is shared.
uint32_t WriteFrameRecord(CompiledMethod& method, uint32_t previous,
                          std::span<const uint32_t> reference_words, Trap trap,
                          const FrameState* state,
                          FunctionRef<Source(const Node*)> source_of);

// Reads a record's parts, which must be asked for in order but may be left out.
class FrameRecord {
 public:
  FrameRecord(const CompiledMethod& method, const Safepoint& safepoint)
      : methods_(method.methods.data()),
        at_(&method.records[safepoint.record]) {}

  template <typename Visit>
  void ForEachReferenceWord(Visit visit) {
    for (uint32_t count = Read(); count > 0; --count) visit(Read());
  }

  struct Summary {
    Trap trap;  // Meaningful if the safepoint is a trap's.
    uint32_t scope_count;
  };
  // Skips the reference words.
  Summary ReadSummary() {
    ForEachReferenceWord([](uint32_t) {});
    return {static_cast<Trap>(Read()), Read()};
  }

  Scope ReadScope() {
    const MethodHandle method = methods_[Read()];
    const uint32_t bci = Read();
    const uint32_t lock_count = Read();
    const uint32_t flags = Read();
    return {method, bci, lock_count, static_cast<Resume>(flags >> 1),
            (flags & 1) != 0};
  }

  // After all the scopes, once for each.
  template <typename Visit>
  void ForEachSource(Visit visit) {
    for (uint32_t count = Read(); count > 0; --count) {
      const uint32_t code = Read();
      visit(Source{static_cast<Source::Kind>(code & 3), code >> 2});
    }
  }

 private:
  uint32_t Read() {
    uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
      const uint32_t byte = *at_++;
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
  }

  const MethodHandle* methods_;
  const uint8_t* at_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_FRAME_RECORD_H_
