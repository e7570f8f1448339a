// Keeps each call that names its callee pointed at the code that the callee
// has.

#ifndef TENON_VM_COMPILATION_CODE_CALL_LINKS_H_
#define TENON_VM_COMPILATION_CODE_CALL_LINKS_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/compilation/code/code.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// The registry's mutex guards it.
class CallLinks {
 public:
  void AddCallsIn(Code& caller);
  void RemoveCallsIn(FunctionRef<bool(Code*)> is_chosen);
  // `code` is null if the callee has none, and its calls take their stubs
  // again.
  void Point(const Method* callee, const Code* code) const;

 private:
  struct Call {
    Code* caller;
    uint32_t return_offset;
    uint32_t stub_offset;
  };

  std::unordered_map<const Method*, std::vector<Call>> calls_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_CALL_LINKS_H_
