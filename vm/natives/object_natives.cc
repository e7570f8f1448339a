// Object, String, the floating-point boxes, Math, and java.lang.ref.

#include <algorithm>
#include <cstdint>

#include "barriers/access.h"
#include "vm/continuations/blocking.h"
#include "vm/locks/monitors.h"
#include "vm/math/exponentials.h"
#include "vm/math/trigonometry.h"
#include "vm/natives/tables.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/objects.h"
#include "vm/objects/pending_references.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

using barriers::Strength;

Class* GetClass(Thread& /*thread*/, Ref self) { return self.klass(); }

void Wait(Thread& thread, Handle self, int64_t milliseconds) {
  if (milliseconds < 0) {
    Throw(thread, Throwable::kIllegalArgumentException,
          "timeout value is negative");
    return;
  }
  continuations::WaitOn(thread, self, milliseconds);
}

constexpr NativeEntry kObject[] = {
    {"getClass", kNative<GetClass>},   {"hashCode", kNative<IdentityHash>},
    {"clone", kNative<Clone>},         {"notify", kNative<NotifyOne>},
    {"notifyAll", kNative<NotifyAll>}, {"wait0", kNative<Wait>},
};

Ref InternSelf(Thread& /*thread*/, Ref self) { return InternString(self); }

constexpr NativeEntry kString[] = {{"intern", kNative<InternSelf>}};

// Floating-point values travel as their bits already.
Slot SameBits(Thread& /*thread*/, Method* /*method*/, Slot* arguments) {
  return arguments[0];
}

constexpr NativeEntry kFloat[] = {
    {"floatToRawIntBits", SameBits},
    {"intBitsToFloat", SameBits},
};
constexpr NativeEntry kDouble[] = {
    {"doubleToRawLongBits", SameBits},
    {"longBitsToDouble", SameBits},
};

template <double (*kFunction)(double)>
double Apply(Thread& /*thread*/, double x) {
  return kFunction(x);
}
double Pow(Thread& /*thread*/, double x, double y) { return math::Pow(x, y); }

constexpr NativeEntry kMath[] = {
    {"exp", kNative<Apply<math::Exp>>},
    {"log", kNative<Apply<math::Log>>},
    {"log10", kNative<Apply<math::Log10>>},
    {"tanh", kNative<Apply<math::Tanh>>},
    {"cbrt", kNative<Apply<math::Cbrt>>},
    {"sin", kNative<Apply<math::Sin>>},
    {"cos", kNative<Apply<math::Cos>>},
    {"tan", kNative<Apply<math::Tan>>},
    {"pow", kNative<Pow>},
};

template <Strength strength>
bool RefersTo(Thread& /*thread*/, Ref self, Ref object) {
  return object == memory::Load(&self.At<HeapSlot>(pinned::kReferent),
                                {.strength = strength, .peek = true});
}

template <Strength strength>
void ClearReferent(Thread& /*thread*/, Ref self) {
  memory::Store(&self.At<HeapSlot>(pinned::kReferent), nullptr,
                {.strength = strength});
}

Ref TakePending(Thread& /*thread*/) { return TakePendingReferences(); }
bool HasPending(Thread& /*thread*/) { return HasPendingReferences(); }

bool IsFinalizationEnabled(Thread& /*thread*/) {
  return options().finalization;
}

constexpr NativeEntry kReference[] = {
    {"refersTo0", kNative<RefersTo<Strength::kWeak>>},
    {"clear0", kNative<ClearReferent<Strength::kWeak>>},
    {"getAndClearReferencePendingList", kNative<TakePending>},
    {"hasReferencePendingList", kNative<HasPending>},
    {"waitForReferencePendingList", kNative<WaitForPendingReferences>},
};
constexpr NativeEntry kPhantomReference[] = {
    {"refersTo0", kNative<RefersTo<Strength::kPhantom>>},
    {"clear0", kNative<ClearReferent<Strength::kPhantom>>},
};
constexpr NativeEntry kFinalizer[] = {
    {"isFinalizationEnabled", kNative<IsFinalizationEnabled>},
    // It is for the flight recorder's statistics.
    {"reportComplete", DoNothing},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/Object", kObject},
    {"java/lang/String", kString},
    {"java/lang/Float", kFloat},
    {"java/lang/Double", kDouble},
    {"java/lang/Math", kMath},
    {"java/lang/ref/Reference", kReference},
    {"java/lang/ref/PhantomReference", kPhantomReference},
    {"java/lang/ref/Finalizer", kFinalizer},
};

}  // namespace

std::span<const NativeClass> ObjectNatives() { return kClasses; }

}  // namespace tenon::vm
