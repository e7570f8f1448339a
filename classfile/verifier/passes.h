// The passes over a method. Each takes a machine that has just entered it.
#ifndef TENON_CLASSFILE_VERIFIER_PASSES_H_
#define TENON_CLASSFILE_VERIFIER_PASSES_H_

#include "classfile/verifier/machine.h"

namespace tenon::classfile::verifier {

// What needs no types (JVMS 4.9.1), in unreachable code too. After it the code
// can be decoded, and all of its indices and targets are in range.
void CheckStaticConstraints(Machine& machine);

// One sweep, with the frames at branch targets given by the StackMapTable.
void CheckTypes(Machine& machine);

// Data-flow analysis, for code that has no stack maps and may have subroutines.
void InferTypes(Machine& machine);

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_PASSES_H_
