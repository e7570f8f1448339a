// What a run hands on to the next archive.

#ifndef TENON_VM_COMPILATION_REUSE_SAVING_H_
#define TENON_VM_COMPILATION_REUSE_SAVING_H_

#include <optional>

#include "jit/request.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// Whether to take transcripts, and where the result then goes.
bool IsKeepingCode();
void KeepCode(const Method& method, std::optional<jit::LoopEntry> loop_entry,
              bool is_quick, NewPiece piece);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_SAVING_H_
