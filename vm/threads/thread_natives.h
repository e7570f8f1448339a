// The native methods that are about threads.

#ifndef TENON_VM_THREADS_THREAD_NATIVES_H_
#define TENON_VM_THREADS_THREAD_NATIVES_H_

#include <cstdint>
#include <span>

#include "vm/core/thread.h"
#include "vm/memory/ref.h"
#include "vm/reflection/native_table.h"

namespace tenon::vm {

// Most of those of Thread.
std::span<const NativeClass> ThreadNatives();

// The platform threads that are alive, as a Thread[]. Null if it throws.
Ref GetThreads(Thread& thread);

// Unsafe's, ready for kNative. An absolute `time` is in milliseconds since the
// epoch; a relative one is in nanoseconds, and 0 means for ever.
void Park(Thread& thread, Ref unsafe, bool is_absolute, int64_t time);
void Unpark(Thread& thread, Ref unsafe, Ref java_thread);

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_THREAD_NATIVES_H_
