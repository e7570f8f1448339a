// Rewrites a class file to use a MergedPool. Its members and code go to
// `arena`, and its other tables to the Lineage.

#ifndef TENON_VM_AGENTS_RENUMBERING_H_
#define TENON_VM_AGENTS_RENUMBERING_H_

#include <optional>
#include <string>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "vm/agents/merged_pool.h"

namespace tenon::vm::agents {

// Makes `next`, which is verified and has the lineage's schema, keep the
// indices of earlier versions valid. Returns the limit that prevents it, or
// nothing.
std::optional<std::string> Renumber(Lineage& lineage,
                                    classfile::ClassFile& next, Arena& arena);

// Its parts.

// Null if the code, or a branch in it, becomes too long.
const classfile::Code* RenumberCode(const classfile::Code& code,
                                    MergedPool& pool, Arena& arena);
void RenumberReflectionData(classfile::Reflected& owner, MergedPool& pool,
                            Arena& arena);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_RENUMBERING_H_
