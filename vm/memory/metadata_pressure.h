#ifndef TENON_VM_MEMORY_METADATA_PRESSURE_H_
#define TENON_VM_MEMORY_METADATA_PRESSURE_H_

namespace tenon::vm {
struct Thread;
}  // namespace tenon::vm

namespace tenon::vm::memory {

// Begins a marking that unloads classes, or helps on the one under way. It may
// reach a safepoint, but does not wait for the marking to end.
void HastenUnloading(Thread& thread);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_MEMORY_METADATA_PRESSURE_H_
