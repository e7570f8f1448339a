// Which local variables may yet be read, before each instruction of a method.
#ifndef TENON_CLASSFILE_LIVENESS_H_
#define TENON_CLASSFILE_LIVENESS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classfile/class_file.h"

namespace tenon::classfile {

class Variables;

// Every instruction is taken to be able to throw to each handler that covers
// it, and a ret to return after any jsr. Both slots of a long or double are
// live together. The code must be verified or trusted.
class Liveness {
 public:
  // The visible ones of `kept` count as read by every instruction.
  explicit Liveness(const Code& code, const Variables* kept = nullptr);

  // `bci` is the start of an instruction.
  bool IsLive(uint32_t bci, uint32_t local) const {
    return (LiveBefore(bci)[local / 64] >> (local % 64) & 1) != 0;
  }
  // Bit i % 64 of word i / 64 stands for local i.
  std::span<const uint64_t> LiveBefore(uint32_t bci) const {
    return {bits_.data() + row_of_bci_[bci] * words_, words_};
  }

 private:
  size_t words_;
  std::vector<uint16_t> row_of_bci_;
  std::vector<uint64_t> bits_;  // A row for each instruction.
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_LIVENESS_H_
