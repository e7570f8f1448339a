// Where Thread::Current() finds its answer, for generated code that C enters.

#ifndef TENON_VM_CORE_CURRENT_THREAD_H_
#define TENON_VM_CORE_CURRENT_THREAD_H_

#include <cstddef>

namespace tenon::vm {

struct Thread;

namespace internal {
[[gnu::tls_model(
    "initial-exec")]] extern constinit thread_local Thread* current_thread;
}  // namespace internal

// From the base of the segment `fs`. It is the same in every thread.
inline ptrdiff_t OffsetOfCurrentThread() {
  return reinterpret_cast<char*>(&internal::current_thread) -
         static_cast<char*>(__builtin_thread_pointer());
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_CURRENT_THREAD_H_
