// The constant pool of a redefined class: every entry that it had before, at
// the same index, and then those that only its new version needs.

#ifndef TENON_VM_AGENTS_MERGED_POOL_H_
#define TENON_VM_AGENTS_MERGED_POOL_H_

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "vm/agents/lineage.h"

namespace tenon::vm::agents {

class MergedPool {
 public:
  MergedPool(Lineage& lineage, const classfile::ClassFile& next);

  Lineage& lineage() const { return lineage_; }

  const classfile::ClassFile& next() const { return next_; }

  // An entry as a class file has it, from the tag on; empty if there is none.
  static std::string Encode(const classfile::ConstantPool& pool,
                            uint16_t index);

  // The index here of the next version's constant, which is added if need be.
  // It is 0 for an index that names no constant.
  uint16_t IndexOf(uint16_t next_index);
  classfile::IndexTable IndicesOf(classfile::IndexTable next_indices);

  // Gives `file` this pool and its bootstrap methods. Returns false if there
  // are more of either than an index can name.
  [[nodiscard]] bool Finish(classfile::ClassFile& file);

 private:
  using Renumber = FunctionRef<uint16_t(uint16_t)>;

  static std::string Encode(const classfile::ConstantPool& pool, uint16_t index,
                            Renumber constant, Renumber bootstrap_method);
  std::string EncodeNext(uint16_t next_index);
  uint16_t Append(std::string entry);
  uint16_t BootstrapIndexOf(uint16_t next_index);

  const classfile::ClassFile& next_;
  Lineage& lineage_;
  // As in a class file, from the tag on; empty where an index has no entry.
  std::vector<std::string> entries_;
  std::unordered_map<std::string, uint16_t> entry_indices_;
  std::vector<classfile::BootstrapMethod> bootstrap_methods_;
  std::unordered_map<std::u16string, uint16_t> bootstrap_indices_;
  std::vector<uint16_t>
      renumbered_;  // By the next version's index; 0 at first.
  // Dynamic constants of the next version that have an index but no entry yet.
  std::vector<uint16_t> unwritten_;
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_MERGED_POOL_H_
