#include "vm/jni/call_stubs.h"

#include <sys/mman.h>

#include <map>
#include <span>

#include "base/mutex.h"
#include "vm/classes/class_builder.h"
#include "vm/core/stubs.h"
#include "vm/jni/stub_writer.h"
#include "vm/settings/class_options.h"
#include "vm/settings/host.h"

namespace tenon::vm::jni {
namespace {

// A stub gets pages of its own, which are sealed before it runs. They are a
// part of the library, so a stub reaches the VM's code and data directly, and a
// signal handler does not take it for the compiler's code.
constexpr Bytes kCapacity = MiB(1);
alignas(kPageSize.count()) constinit uint8_t pages[kCapacity.count()] = {};

// At the same place in their pages, all would compete for the same cache sets.
constexpr Bytes kStagger = Bytes(5 * kCacheLineSize);
constexpr size_t kStaggerSteps = 11;

constinit Mutex mutex;
constinit Bytes used TENON_GUARDED_BY(mutex);

Address MakeStub(const CallShape& shape) TENON_REQUIRES(mutex) {
  const Bytes start = used + kStagger * (used / kPageSize % kStaggerSteps);
  if (start + kLargestStub > kCapacity) return {};
  const Bytes size =
      WriteStub(shape, /*needs_fence=*/!internal::alerters_fence_all,
                std::span(pages + start.count(), kLargestStub.count()));
  const Bytes end = (start + size).AlignUp(kPageSize);
  if (mprotect(pages + used.count(), (end - used).count(),
               PROT_READ | PROT_EXEC) != 0) {
    used = kCapacity;
    return {};
  }
  used = end;
  return Address(pages) + start;
}

}  // namespace

Address StubFor(const CallShape& shape) {
  // An archive must hold no entry that only its dumper has.
  const bool is_dumping = class_options().code_arena != nullptr;
  if (is_dumping || host_options().restore_float_mode) return {};
  const MutexLock lock(mutex);
  static auto& stubs = *new std::map<CallShape, Address>;
  const auto [known, is_new] = stubs.try_emplace(shape);
  if (is_new) known->second = MakeStub(shape);
  return known->second;
}

void OfferEntry(Method& method, Address stub) {
  int64_t general = EntryOffsetOf(tenon_native_entry);
  method.entry_offset.compare_exchange_strong(
      general, EntryOffsetOf(stub.As<uint8_t>()));
}

}  // namespace tenon::vm::jni
