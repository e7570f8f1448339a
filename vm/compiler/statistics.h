// What the compiler has done, for java.lang.management.

#ifndef TENON_VM_COMPILER_STATISTICS_H_
#define TENON_VM_COMPILER_STATISTICS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tenon::vm::compiler {

struct Statistics {
  std::atomic<int64_t> nanoseconds = 0;
  std::atomic<size_t> code_bytes = 0;  // In the code cache now.
  std::atomic<int64_t> compilations = 0;
  // Of those, the ones that gave no code, and the ones whose code could not be
  // installed.
  std::atomic<int64_t> refusals = 0;
  std::atomic<int64_t> rejections = 0;
};
inline constinit Statistics statistics;

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_STATISTICS_H_
