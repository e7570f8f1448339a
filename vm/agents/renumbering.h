// Rewrites a class file to use a MergedPool. The results lie in `arena`.

#ifndef TENON_VM_AGENTS_RENUMBERING_H_
#define TENON_VM_AGENTS_RENUMBERING_H_

#include <optional>
#include <string>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "vm/agents/merged_pool.h"

namespace tenon::vm::agents {

// Makes `next`, which is verified and has the schema of `old`, keep the indices
// of `old` valid. Returns the limit that prevents it, or nothing.
std::optional<std::string> Renumber(const classfile::ClassFile& old,
                                    classfile::ClassFile& next, Arena& arena);

// Its parts.

// Null if the code, or a branch in it, becomes too long.
const classfile::Code* RenumberCode(const classfile::Code& code,
                                    MergedPool& pool, Arena& arena);
void RenumberReflectionData(classfile::Reflected& owner, MergedPool& pool,
                            Arena& arena);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_RENUMBERING_H_
