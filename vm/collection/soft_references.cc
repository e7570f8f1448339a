#include "vm/collection/soft_references.h"

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "vm/objects/known.h"

namespace tenon::vm::memory {
namespace {

constexpr char kSoftReference[] = "java/lang/ref/SoftReference";

constinit KnownClass soft_reference_class(kSoftReference);
constinit KnownField<int64_t> clock_field(kSoftReference, "clock");
constinit KnownField<int64_t> stamp_field(kSoftReference, "timestamp");

constinit int64_t milliseconds_per_megabyte = 1000;
constinit int64_t clock_start = 0;
// Older stamps are too old. While it is zero, the class may not be loaded.
constinit std::atomic<int64_t> oldest_stamp_kept = 0;

}  // namespace

void AddSoftReferenceFlags(FlagTable& flags) {
  flags.Add("SoftRefLRUPolicyMSPerMB", &milliseconds_per_megabyte,
            "How long an unused soft reference lasts, for each free megabyte");
}

void StartSoftReferenceClock() { clock_start = MonotonicNanoseconds(); }

void AgeSoftReferences(Bytes free) {
  const Class* klass = soft_reference_class.IfLoaded();
  if (klass == nullptr || !klass->is_initialized()) return;
  const int64_t now = (MonotonicNanoseconds() - clock_start) / 1'000'000;
  clock_field.SetStatic(now);
  stamp_field.field();  // So that no trace has to look it up.
  const int64_t lifetime = std::min(milliseconds_per_megabyte, now) *
                           static_cast<int64_t>(free / MiB(1));
  oldest_stamp_kept = std::max<int64_t>(now - lifetime, 0);
}

bool IsLongUnused(Ref soft_reference) {
  const int64_t oldest = oldest_stamp_kept;
  return oldest != 0 && stamp_field.Get(soft_reference) < oldest;
}

}  // namespace tenon::vm::memory
