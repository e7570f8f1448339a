#ifndef TENON_CLASSFILE_VERIFIER_STACK_MAP_TABLE_H_
#define TENON_CLASSFILE_VERIFIER_STACK_MAP_TABLE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/byte_reader.h"
#include "classfile/verifier/machine.h"
#include "classfile/verifier/type.h"

namespace tenon::classfile::verifier {

// A method's StackMapTable attribute (JVMS 4.7.4), decoded.
class StackMapTable {
 public:
  // A part of one array of types, which frames share as far as they can.
  struct Range {
    uint32_t start = 0;
    uint32_t size = 0;
  };
  struct Entry {
    uint32_t bci = 0;
    Range locals;
    Range stack;
    bool this_is_uninitialized = false;
  };

  // The machine's frame is the method's first. A malformed table fails it.
  explicit StackMapTable(Machine& machine);

  std::span<const Entry> entries() const { return entries_; }  // By bci.
  const Entry* Find(uint32_t bci) const;
  std::span<const Type> TypesIn(Range range) const {
    return std::span(types_).subspan(range.start, range.size);
  }

 private:
  // Turns the previous entry into the next, and returns the offset's delta.
  uint32_t ReadEntry(Entry& entry);
  Range ReadTypes(uint32_t count, Range prefix);
  Type ReadType();
  void Chop(Range& locals, uint32_t count);
  bool HasUninitializedThis(Range range) const;
  void Malformed(std::string_view problem);

  Machine& machine_;
  ByteReader reader_;
  std::vector<Type> types_;
  std::vector<Entry> entries_;
};

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_STACK_MAP_TABLE_H_
