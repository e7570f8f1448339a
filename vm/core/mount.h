// A continuation that is running on a thread's stack.

#ifndef TENON_VM_CORE_MOUNT_H_
#define TENON_VM_CORE_MOUNT_H_

#include <cstddef>
#include <cstdint>

#include "base/units.h"
#include "vm/core/handle.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// It lives in the C++ of Continuation.enterSpecial. The frames that are newer
// than that native method's are the continuation's; its older ones may be
// frozen.
struct Mount {
  Mount* outer;
  Handle continuation;
  Address fp;         // Of the native method's frame.
  size_t first_lock;  // The entries of the lock stack from here are its own.
  bool is_virtual_thread;
  bool has_left = false;  // Its frames have been frozen.
  uint32_t pins = 0;      // Continuation.pin
};

// Null unless the thread is carrying a virtual one.
inline const Mount* VirtualThreadMount(const Thread& thread) {
  const Mount* mount = thread.mount;
  while (mount != nullptr && !mount->is_virtual_thread) mount = mount->outer;
  return mount;
}

// The hidden references of a jdk.internal.vm.StackChunk.
namespace pinned {
inline constexpr uint32_t kChunkWords = 8;
constexpr uint32_t ChunkReferences(uint32_t slot_size = heap_slot_size) {
  return kChunkWords + slot_size;
}
}  // namespace pinned

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_MOUNT_H_
