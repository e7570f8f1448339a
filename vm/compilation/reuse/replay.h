// Puts a piece's questions to this process.

#ifndef TENON_VM_COMPILATION_REUSE_REPLAY_H_
#define TENON_VM_COMPILATION_REUSE_REPLAY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "jit/code/compiled_method.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/reuse/transcript.h"
#include "vm/compilation/reuse/verdict.h"
#include "vm/compilation/view/runtime_view.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

class Replay {
 public:
  // The thread runs Java, and `view` is its own.
  Replay(Thread& thread, RuntimeView& view, const Piece& piece, Method* method)
      : thread_(thread), view_(view), piece_(piece), method_(method) {}

  // Returns why the piece cannot be used, or nothing. It may reach a safepoint.
  // The code must be installed before the next one.
  std::optional<Verdict> FindObjection();

  // If there was none.
  jit::CompiledMethod LinkedCode() const;
  // Those whose profiles the code was made from.
  const std::vector<MethodCode*>& sources() const { return sources_; }

 private:
  // Nothing if the VM does not know yet.
  std::optional<Answer> Ask(const Step& step);
  jit::CallFacts CallOf(const Step& step) const;
  void Link(const Step& step);
  bool Matches(const Step& step, const Answer& answer);

  template <typename Handle>
  Handle Operand(const Step& step, size_t i = 0) const {
    return Handle{handles_[step.terms[i]]};
  }

  Thread& thread_;
  RuntimeView& view_;
  const Piece& piece_;
  Method* const method_;
  std::vector<uintptr_t> handles_;  // By term.
  std::vector<MethodCode*> sources_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_REPLAY_H_
