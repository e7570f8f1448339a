// The current thread, and fences.

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

template <FenceKind kKind>
Result Fence(Call& call) {
  call.builder.Fence(kKind);
  return nullptr;
}

Result CurrentThread(Call& call) {
  return call.builder.Load({Cell::kRef, call.graph.Thread(),
                            call.runtime.layout().thread.current_thread,
                            kNonNull | kFinal});
}

// A virtual thread may have another after it has waited for a lock.
Result CurrentCarrier(Call& call) {
  return call.builder.Load({Cell::kRef, call.graph.Thread(),
                            call.runtime.layout().thread.carrier_thread,
                            kNonNull});
}

Result SetCurrentThread(Call& call) {
  call.builder.Store({Cell::kRef, call.graph.Thread(),
                      call.runtime.layout().thread.current_thread},
                     call.arguments[1]);
  return nullptr;
}

Result AccessScopedValueCache(Call& call) {
  const Access cache = {Cell::kRef, call.graph.Thread(),
                        call.runtime.layout().thread.scoped_value_cache};
  if (call.arguments.empty()) return call.builder.Load(cache);
  call.builder.Store(cache, call.arguments[0]);
  return nullptr;
}

Result Nothing(Call& /*call*/) { return nullptr; }

constexpr Row kThread[] = {
    {"currentThread", "()Ljava/lang/Thread;", CurrentThread},
    {"currentCarrierThread", "()Ljava/lang/Thread;", CurrentCarrier},
    {"setCurrentThread", "(Ljava/lang/Thread;)V", SetCurrentThread},
    {"scopedValueCache", "()[Ljava/lang/Object;", AccessScopedValueCache},
    {"setScopedValueCache", "([Ljava/lang/Object;)V", AccessScopedValueCache},
    {"onSpinWait", "()V", Fence<FenceKind::kPause>},
};
constexpr Row kVirtualThread[] = {
    {"notifyJvmtiMount", "(Z)V", Nothing},
    {"notifyJvmtiUnmount", "(Z)V", Nothing},
    {"notifyJvmtiDisableSuspend", "(Z)V", Nothing},
};
constexpr Row kFences[] = {
    {"loadFence", "()V", Fence<FenceKind::kAcquire>},
    {"storeFence", "()V", Fence<FenceKind::kRelease>},
    {"storeStoreFence", "()V", Fence<FenceKind::kStoreStore>},
    {"fullFence", "()V", Fence<FenceKind::kFull>},
};

constexpr Holder kTable[] = {
    {"java/lang/Thread", kThread},
    {"java/lang/VirtualThread", kVirtualThread},
    {"jdk/internal/misc/Unsafe", kFences},
};

}  // namespace

Table ThreadTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
