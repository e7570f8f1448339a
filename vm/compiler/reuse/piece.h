// One compilation's code and transcript, in a form that holds no address.

#ifndef TENON_VM_COMPILER_REUSE_PIECE_H_
#define TENON_VM_COMPILER_REUSE_PIECE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "vm/compiler/reuse/transcript.h"
#include "vm/compiler/reuse/words.h"

namespace tenon::vm::compiler {

// Replaces each handle of the code by what `map` gives: a term, or a handle.
void MapHandles(jit::CompiledMethod& code,
                FunctionRef<uintptr_t(uintptr_t)> map);

// A view of the encoding.
class Piece {
 public:
  struct Conditions {
    uint32_t cpu_features;
    uint32_t lock_count;  // At the loop where it is entered, if it is.
  };

  // `code` has terms for handles. `texts` are strings that end in zeros.
  static std::string Encode(Conditions conditions, std::span<const Step> steps,
                            std::string_view texts,
                            const jit::CompiledMethod& code);

  explicit Piece(std::string_view encoded);

  const Conditions& conditions() const { return conditions_; }
  std::span<const Step> steps() const { return steps_; }
  std::string_view TextAt(size_t position) const { return &texts_[position]; }
  jit::CompiledMethod Code() const;

 private:
  WordReader reader_;
  const Conditions& conditions_;
  const std::span<const Step> steps_;
  const std::string_view texts_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_REUSE_PIECE_H_
