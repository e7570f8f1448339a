// What an archive sees of compiled code. Each assembly binds these functions at
// link time, as it does those of compiler.h. docs/archives.md has the design.

#ifndef TENON_VM_COMPILER_ARCHIVING_H_
#define TENON_VM_COMPILER_ARCHIVING_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace tenon::vm {
struct Class;
}  // namespace tenon::vm

namespace tenon::vm::compiler {

// Before any Java runs. `packed` is from PackCode, is 8-byte aligned and lasts;
// none of it is read until the program has proved busy.
void OfferArchivedCode(std::string_view packed);
// Likewise. From now on, what is compiled is kept for SaveCode.
void StartKeepingCode();

// What this run compiled, and the archived code that is still worth having. It
// holds no value that the program computed, and nothing that was made from a
// class that `may_rest_on` refuses or that has been unloaded. Any thread may
// call it at any time. `may_rest_on` is called under the class table's lock.
// `newer` is empty, or packed code that takes the place of what was offered.
std::string SaveCode(std::string_view newer,
                     FunctionRef<bool(const Class&)> may_rest_on);
// Frees what was kept for the last SaveCode, now that an archive will hold it.
void ForgetSavedCode();
// For the dumper, once it has loaded all its classes: it leaves out what was
// made from any others. `saved` is from SaveCode of this very build.
std::string PackCode(std::string_view saved);

// "12 pieces of 9 methods, 34 KB"
std::string DescribePackedCode(std::string_view packed);

struct CodeUse {
  size_t compiled = 0;  // And kept.
  size_t reused = 0;
  std::string report;  // How much was used, and why the rest was not.
};
CodeUse CodeUseSoFar();

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_ARCHIVING_H_
