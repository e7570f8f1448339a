// Archived code, as the policy and the compiler's tasks see it.

#ifndef TENON_VM_COMPILATION_REUSE_REUSE_H_
#define TENON_VM_COMPILATION_REUSE_REUSE_H_

#include <optional>

#include "vm/compilation/code.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/task.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Neither reaches a safepoint.
//
// Whether the archive has something better than what has served calls so far.
bool HasBetterArchived(MethodCode& code);
// Shortens the call budget if so.
void HastenIfArchived(MethodCode& code);

// These two install the best piece that holds in this process, if there is one.
// The thread runs Java, and may reach a safepoint.
//
// The call budget is spent. Returns whether it has been wound up again, for new
// code or for another attempt; if not, the archive has no more to offer.
bool ReuseForCalls(Thread& thread, MethodCode& code);
// The loop budget is spent, in a frame that could be replaced at `entry`.
void ReuseForLoop(Thread& thread, MethodCode& code,
                  std::optional<jit::LoopEntry> entry);

// Tells the archive of a class that its pieces may name.
void NoteClassForReuse(const Class& klass);

// Whether to take transcripts, and where the result then goes.
bool IsKeepingCode();
void KeepCode(const Task& task, bool is_quick, NewPiece piece);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_REUSE_H_
