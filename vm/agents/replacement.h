// The moment of a redefinition.

#ifndef TENON_VM_AGENTS_REPLACEMENT_H_
#define TENON_VM_AGENTS_REPLACEMENT_H_

#include <memory>
#include <unordered_map>

#include "classfile/class_file.h"
#include "vm/agents/versions.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

// A version on its way in.
struct Candidate {
  Arena scratch;                         // For the file as it was parsed.
  classfile::ClassFile* file = nullptr;  // Null if the class keeps its code.
  std::unique_ptr<Version> version;
};
using Candidates = std::unordered_map<Class*, Candidate>;

// Stops the world, and gives each class its new version. It cannot fail.
void Replace(Thread& thread, Candidates& candidates);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_REPLACEMENT_H_
