// The local variables that a debugger may look at, whether or not the code
// will.

#ifndef TENON_CLASSFILE_VARIABLES_H_
#define TENON_CLASSFILE_VARIABLES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"

namespace tenon::classfile {

// What a method has in its locals on entry.
struct Signature {
  std::string_view descriptor;
  bool is_static;
};

// Nothing verifies a table of variables, so the types come from the code, which
// is verified or trusted. In a method with subroutines nothing has a type.
class Variables {
 public:
  Variables(const Code& code, Signature signature);

  // Before the instruction at `bci`: kInt, kLong, kFloat, kDouble or kReference
  // if the local has that on every path, and otherwise kVoid.
  BasicType TypeAt(uint32_t bci, uint32_t local) const {
    return row_of_bci_[bci] == kUnreached
               ? BasicType::kVoid
               : types_[row_of_bci_[bci] * locals_ + local];
  }

  // Sets the bits of the parameters and of the variables in scope, of those
  // that have a type.
  void AddVisible(uint32_t bci, std::span<uint64_t> locals) const;

 private:
  static constexpr uint32_t kUnreached = UINT32_MAX;

  // Returns whether it has changed what is known there.
  bool FlowTo(uint32_t bci, std::span<const BasicType> types);

  const size_t locals_;
  uint32_t parameter_slots_ = 0;
  Table<LocalVariable> table_;
  std::vector<uint32_t> row_of_bci_;
  std::vector<BasicType> types_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_VARIABLES_H_
