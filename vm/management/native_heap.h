// Giving the system back what has been freed to the C library, which by itself
// returns only the top of its heaps.

#ifndef TENON_VM_MANAGEMENT_NATIVE_HEAP_H_
#define TENON_VM_MANAGEMENT_NATIVE_HEAP_H_

#include <cstdint>
#include <string>

namespace tenon::vm::management {

// Returns a line that says what became of the resident size.
std::string TrimNativeHeap();

// On a thread of its own. Returns false if the system refuses one.
[[nodiscard]] bool TrimNativeHeapEvery(int64_t milliseconds);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_NATIVE_HEAP_H_
