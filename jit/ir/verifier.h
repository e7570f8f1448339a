// The IR's invariants, as code.
//
// It checks that edges agree at both ends and that none is critical; that each
// block has one terminator, at its end, with the right number of successors;
// that every use, in a state too, is dominated by its definition; that phis,
// tests and arithmetic have the right number and types of inputs; that each
// access has an ordering that suits it; and that whatever can stop or
// deoptimise has a state, which describes each virtual object in it.
//
// It does not check that accesses are guarded, or that a state suits its
// method's bytecode.

#ifndef TENON_JIT_IR_VERIFIER_H_
#define TENON_JIT_IR_VERIFIER_H_

#include <string>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Returns the first broken invariant, or nothing. Needs dominators.
std::string VerifyGraph(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_VERIFIER_H_
