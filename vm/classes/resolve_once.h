#ifndef TENON_VM_CLASSES_RESOLVE_ONCE_H_
#define TENON_VM_CLASSES_RESOLVE_ONCE_H_

#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "vm/classes/resolution_failures.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Fills an entry of Class::resolved, or remembers its failure.
// `resolve` returns null if it throws. Of racing threads, the first one wins.
template <typename T, typename Resolve>
T* ResolveOnce(Thread& thread, Class* holder, uint16_t index,
               const Resolve& resolve) {
  // A redefinition moves the entries, so this is read anew each time.
  const auto installed = [&] {
    return static_cast<T*>(
        holder->resolved[index].load(std::memory_order_acquire));
  };
  if (T* earlier = installed()) return earlier;
  const LinkKey key = KeyOfConstant(index);
  if (RepeatLinkageError(thread, holder, key)) return nullptr;
  if (T* result = resolve()) {
    MutexLock lock(holder->loader->mutex);
    if (installed() == nullptr && !HasFailed(holder, key)) {
      holder->resolved[index].store(result, std::memory_order_release);
    }
  } else if (!SettleFailure(thread, holder, key,
                            [&] { return installed() != nullptr; })) {
    return nullptr;
  }
  return RepeatLinkageError(thread, holder, key) ? nullptr : installed();
}

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_RESOLVE_ONCE_H_
