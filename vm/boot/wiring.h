// Tells the lower layers of the higher ones, which they cannot name: who
// listens to events, who sees class files, and where the native methods are.

#ifndef TENON_VM_BOOT_WIRING_H_
#define TENON_VM_BOOT_WIRING_H_

namespace tenon::vm {

// Once, before any class is loaded.
void WireLayers();

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_WIRING_H_
