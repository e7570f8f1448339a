// Linear scan with splitting, after Wimmer and Mössenböck, on SSA form.

#ifndef TENON_JIT_REGALLOC_LINEAR_SCAN_H_
#define TENON_JIT_REGALLOC_LINEAR_SCAN_H_

#include "jit/ir/graph.h"
#include "jit/regalloc/lifetimes.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

// Cuts each lifetime into pieces, and gives a register to every piece with a
// use that needs one. A piece in a register starts at a definition or a gap.
void RunLinearScan(Zone& zone, const Lifetimes& lifetimes,
                   RegisterSet allocatable);

}  // namespace tenon::jit

#endif  // TENON_JIT_REGALLOC_LINEAR_SCAN_H_
