#ifndef TENON_VM_BOOT_ASSEMBLY_H_
#define TENON_VM_BOOT_ASSEMBLY_H_

namespace tenon::vm {

// What -XX:+PrintComponents prints. tenon_runtime defines it for each runtime.
extern const char kAssembly[];

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_ASSEMBLY_H_
