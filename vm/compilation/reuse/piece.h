// One compilation's code and transcript, in a form that holds no address.

#ifndef TENON_VM_COMPILATION_REUSE_PIECE_H_
#define TENON_VM_COMPILATION_REUSE_PIECE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "vm/compilation/reuse/transcript.h"
#include "vm/compilation/reuse/words.h"

namespace tenon::vm::compiler {

// Replaces each handle of the code by what `map` gives: a term, or a handle.
void MapHandles(jit::CompiledMethod& code,
                FunctionRef<uintptr_t(uintptr_t)> map);

struct NewPiece {
  std::string encoded;
  // Of the classes whose bytes it was made from. It tells something of each, so
  // it may be stored only if they all are.
  std::vector<uint64_t> fingerprints;
};

// A view of the encoding.
class Piece {
 public:
  struct Header {
    uint32_t cpu_features;
    uint16_t lock_count;  // At the loop where it is entered, if it is.
    bool has_withheld;    // It loads a constant that is not public.
    uint8_t unused = 0;
  };

  // `code` has terms for handles. `texts` are strings that end in zeros.
  static std::string Encode(Header header, std::span<const Step> steps,
                            std::string_view texts,
                            const jit::CompiledMethod& code);

  explicit Piece(std::string_view encoded);

  const Header& header() const { return header_; }
  std::span<const Step> steps() const { return steps_; }
  std::string_view TextAt(size_t position) const { return &texts_[position]; }
  jit::CompiledMethod Code() const;

 private:
  WordReader reader_;
  const Header& header_;
  const std::span<const Step> steps_;
  const std::string_view texts_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_PIECE_H_
