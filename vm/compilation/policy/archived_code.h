// When to try the code in an archive, and which piece.

#ifndef TENON_VM_COMPILATION_POLICY_ARCHIVED_CODE_H_
#define TENON_VM_COMPILATION_POLICY_ARCHIVED_CODE_H_

#include <optional>

#include "vm/compilation/code/code.h"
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

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_ARCHIVED_CODE_H_
