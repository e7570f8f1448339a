// Which bytecode each instruction was made for, so that a profiler can name the
// inlined methods wherever it stops a thread. Unlike a frame record it promises
// nothing: passes move and merge nodes, and one that a pass makes counts with
// its neighbours.
//
//   origins  scope-count scope* run*       scope-count and a scope's parts take
//   scope    method caller caller-bci      16 bits each, and a run's are LEB128
//   run      distance scope bci            The distance is from the last run.

#ifndef TENON_JIT_CODE_ORIGINS_H_
#define TENON_JIT_CODE_ORIGINS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "jit/handles.h"

namespace tenon::jit {

struct Origin;

// An instruction of one activation.
struct CodeOrigin {
  uint32_t scope = 0;
  uint32_t bci = 0;
};

class OriginWriter {
 public:
  explicit OriginWriter(CompiledMethod& method) : method_(method) {}

  // What follows `offset` is for `origin`. Null leaves it with what precedes.
  void Note(uint32_t offset, const Origin* origin);
  void Finish();

 private:
  uint16_t ScopeOf(const Origin& origin);
  void WriteRun();

  CompiledMethod& method_;
  std::map<std::pair<MethodHandle, const Origin*>, uint16_t> scopes_;
  std::vector<uint16_t> table_ = {0};
  std::vector<uint8_t> runs_;
  // The run that is open, and the last that was written.
  const Origin* origin_ = nullptr;
  uint32_t offset_ = 0;
  const Origin* written_origin_ = nullptr;
  uint32_t written_offset_ = 0;
  uint16_t written_scope_ = 0;
};

// All of it is safe in a signal handler.
class OriginReader {
 public:
  explicit OriginReader(const CompiledMethod& method) : method_(method) {}

  // With the offset at which each begins, until `visit` returns false.
  void ForEachRun(FunctionRef<bool(uint32_t, CodeOrigin)> visit) const;
  // Nothing in the prologue.
  std::optional<CodeOrigin> At(uint32_t offset) const;

  MethodHandle MethodOf(CodeOrigin origin) const;
  // Nothing for the compilation's own method.
  std::optional<CodeOrigin> CallerOf(CodeOrigin origin) const;

 private:
  uint32_t TableAt(uint32_t index) const;

  const CompiledMethod& method_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_ORIGINS_H_
