// Checks and links new code against the VM as it is now.

#ifndef TENON_VM_COMPILATION_VIEW_INSTALLATION_H_
#define TENON_VM_COMPILATION_VIEW_INSTALLATION_H_

#include <cstdint>
#include <memory>

#include "base/units.h"
#include "jit/handles.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/view/runtime_view.h"

namespace tenon::vm::compiler {

enum class Installation : uint8_t { kDone, kOutdated, kNoRoom, kNoCache };

using EntryAddresses = Address (*)(jit::Entry);

// Puts the code into service, unless an assumption has failed already. The
// thread is running. `code` is valid afterwards only if that is done.
Installation Install(std::unique_ptr<Code> code, const RuntimeView& view,
                     EntryAddresses address_of);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_VIEW_INSTALLATION_H_
