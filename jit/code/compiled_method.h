// What a compilation yields. It holds no address: whatever varies between
// processes is an operand that is yet to be linked, or a word in the data
// table, which lies just below the instructions.
//
//          ... | word 1 | word 0 | instructions
//                                ^ entry
//
// The frame's words are numbered downwards from the frame pointer. Word 0 is
// kept for the return address of a call whose frame has been invalidated. Code
// that leaves with values in registers pushes them first, so that they are just
// more words.

#ifndef TENON_JIT_CODE_COMPILED_METHOD_H_
#define TENON_JIT_CODE_COMPILED_METHOD_H_

#include <cstdint>
#include <vector>

#include "jit/handles.h"
#include "jit/request.h"

namespace tenon::jit {

inline constexpr int32_t kWordSize = 8;

// From the frame pointer for a frame's word, and from the entry for a table's.
constexpr int32_t OffsetOfWord(uint32_t word) {
  return -kWordSize * static_cast<int32_t>(word + 1);
}

inline constexpr uint32_t kOriginalReturnWord = 0;

// A word of the data table, before it is linked.
struct Datum {
  enum class Kind : uint8_t {
    kBits,
    kObject,  // A root.
    kClass,
    kClassIndex,
    kHeader,  // The upper half of that of a new instance of the class.
    kMethod,
    kSelector,
    kEntry,
  };

  friend bool operator==(const Datum&, const Datum&) = default;

  Kind kind;
  uint64_t value;  // The bits, a handle or an `Entry`.
};

// The last four bytes of an instruction. A class index or a header is written
// there before the code runs. With a method, they are the displacement of a
// call: that leads to a stub which serves whatever code the method has, until
// the runtime points it straight at some.
struct Operand {
  uint32_t end_offset;
  Datum datum;
};

// A return address at which the frame can be scanned or deoptimised; or the
// second byte of an instruction that may fault.
struct Safepoint {
  uint32_t return_offset;
  uint32_t record;          // Its place in `CompiledMethod::records`.
  uint32_t landing_offset;  // Where an exception goes, in rax; 0 if nowhere.
};

struct CompiledMethod {
  std::vector<uint8_t> instructions;
  std::vector<Datum> data;
  std::vector<Operand> operands;
  std::vector<Safepoint> safepoints;  // In the order of their offsets.
  std::vector<uint8_t> records;       // See frame_record.h.
  std::vector<uint8_t> origins;       // See origins.h.
  std::vector<MethodHandle> methods;  // Those that these two name.
  std::vector<Assumption> assumptions;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_COMPILED_METHOD_H_
