// The totals of -XX:BarrierCountsFile.

#ifndef TENON_VM_COMPILATION_POLICY_BARRIER_COUNTS_H_
#define TENON_VM_COMPILATION_POLICY_BARRIER_COUNTS_H_

#include "jit/passes/barriers.h"

namespace tenon::vm::compiler {

// Adds those of a compilation. They are written when the process exits.
void AddBarrierCounts(const jit::BarrierCounts& counts);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_BARRIER_COUNTS_H_
