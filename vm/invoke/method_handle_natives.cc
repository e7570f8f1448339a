#include "vm/invoke/method_handle_natives.h"

#include <algorithm>
#include <atomic>

#include "vm/classes/dispatch.h"
#include "vm/compiler/compiler.h"
#include "vm/invoke/member_name.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/reflection.h"

namespace tenon::vm {
namespace {

constinit KnownField<Ref> call_site_target("java/lang/invoke/CallSite",
                                           "target");

// Java takes a name that is left blank to be signature polymorphic.
void Init(Thread& /*thread*/, Ref self, Ref reflected) {
  if (Field* field = FieldOfReflected(reflected)) {
    MemberName(self).SetField(field, /*is_setter=*/false);
    return;
  }
  Method* method = MethodOfReflected(reflected);
  if (method != nullptr &&
      !IsSignaturePolymorphic(method->holder, method->name->view())) {
    MemberName(self).SetMethod(method, method->holder, /*dispatch=*/true);
  }
}

Ref Resolve(Thread& thread, Handle self, Class* caller, int32_t lookup_mode,
            bool speculative) {
  // The public lookup stands for no class in particular, so it must not add
  // loader constraints. Java checks its access.
  constexpr int32_t kUnconditional = 0x20;
  if (lookup_mode == kUnconditional) caller = nullptr;
  if (ResolveMemberName(thread, self, caller)) return *self;
  if (speculative && IsPending(thread, Throwable::kLinkageError)) {
    thread.TakeException();
  }
  return nullptr;
}

Field* FieldOf(Thread& thread, Ref member, bool is_static) {
  const MemberName name(member);
  if (name.is_field() && name.field() != nullptr &&
      name.field()->is_static() == is_static) {
    return name.field();
  }
  return Throw(
      thread, Throwable::kInternalError,
      is_static ? "static field required" : "non-static field required");
}

template <bool is_static>
int64_t FieldOffset(Thread& thread, Ref member) {
  const Field* field = FieldOf(thread, member, is_static);
  return field != nullptr ? field->offset : 0;
}

Class* StaticFieldBase(Thread& thread, Ref member) {
  const Field* field = FieldOf(thread, member, /*is_static=*/true);
  return field != nullptr ? field->holder : nullptr;
}

// For the JDK's assertions: a field's offset and class; or a method's dispatch
// index, which is negative if the call is direct, and the member itself.
Ref GetMemberInfo(Thread& thread, Handle member) {
  const MemberName name(*member);
  int64_t index = -1;
  const Class* holder = nullptr;
  if (name.is_field()) {
    index = name.field()->offset;
    holder = name.field()->holder;
  } else if (name.kind() == ReferenceKind::kInvokeVirtual ||
             name.kind() == ReferenceKind::kInvokeInterface) {
    index = std::max(name.method()->vtable_index, 0);
  }
  return NewFilledArray(thread, known::object, 2, [&](size_t i) {
    if (i == 0) return Box(thread, BasicType::kLong, Slot::Of(index));
    return holder != nullptr ? MirrorOf(holder) : *member;
  });
}

void SetCallSiteTarget(Thread& thread, Ref site, Ref target) {
  call_site_target.Set(site, target);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  compiler::OnCallSiteChanged(thread, site);
}

// copyOutBootstrapArguments is not here: it serves a VM that makes Java pull a
// bootstrap method's arguments, and this one always pushes them.
constexpr NativeEntry kMethodHandleNatives[] = {
    {"registerNatives", DoNothing},
    {"init", kNative<Init>},
    {"resolve", kNative<Resolve>},
    {"expand", kNative<ExpandMemberName>},
    {"objectFieldOffset", kNative<FieldOffset<false>>},
    {"staticFieldOffset", kNative<FieldOffset<true>>},
    {"staticFieldBase", kNative<StaticFieldBase>},
    {"getMemberVMInfo", kNative<GetMemberInfo>},
    {"setCallSiteTargetNormal", kNative<SetCallSiteTarget>},
    {"setCallSiteTargetVolatile", kNative<SetCallSiteTarget>},
    {"getNamedCon", DoNothing},  // Offers no constants for Java to compare.
};

// Only reflection can reach these as natives.
Slot RefuseInvoker(Thread& thread, Method* method, Slot* /*arguments*/) {
  return ThrowFormatted(thread, Throwable::kUnsupportedOperationException,
                        "MethodHandle.%s cannot be invoked reflectively",
                        method->name->c_str());
}

Slot RefuseAccessMode(Thread& thread, Method* /*method*/, Slot* /*arguments*/) {
  return Throw(thread, Throwable::kUnsupportedOperationException,
               "VarHandle access mode methods cannot be invoked reflectively");
}

constexpr NativeEntry kMethodHandle[] = {
    {"invoke", RefuseInvoker},
    {"invokeExact", RefuseInvoker},
};
constexpr NativeEntry kVarHandle[] = {
    {"get", RefuseAccessMode},
    {"set", RefuseAccessMode},
    {"getVolatile", RefuseAccessMode},
    {"setVolatile", RefuseAccessMode},
    {"getOpaque", RefuseAccessMode},
    {"setOpaque", RefuseAccessMode},
    {"getAcquire", RefuseAccessMode},
    {"setRelease", RefuseAccessMode},
    {"compareAndSet", RefuseAccessMode},
    {"weakCompareAndSetPlain", RefuseAccessMode},
    {"compareAndExchange", RefuseAccessMode},
    {"compareAndExchangeAcquire", RefuseAccessMode},
    {"compareAndExchangeRelease", RefuseAccessMode},
    {"weakCompareAndSet", RefuseAccessMode},
    {"weakCompareAndSetAcquire", RefuseAccessMode},
    {"weakCompareAndSetRelease", RefuseAccessMode},
    {"getAndSet", RefuseAccessMode},
    {"getAndSetAcquire", RefuseAccessMode},
    {"getAndSetRelease", RefuseAccessMode},
    {"getAndAdd", RefuseAccessMode},
    {"getAndAddAcquire", RefuseAccessMode},
    {"getAndAddRelease", RefuseAccessMode},
    {"getAndBitwiseOr", RefuseAccessMode},
    {"getAndBitwiseOrAcquire", RefuseAccessMode},
    {"getAndBitwiseOrRelease", RefuseAccessMode},
    {"getAndBitwiseAnd", RefuseAccessMode},
    {"getAndBitwiseAndAcquire", RefuseAccessMode},
    {"getAndBitwiseAndRelease", RefuseAccessMode},
    {"getAndBitwiseXor", RefuseAccessMode},
    {"getAndBitwiseXorAcquire", RefuseAccessMode},
    {"getAndBitwiseXorRelease", RefuseAccessMode},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/invoke/MethodHandleNatives", kMethodHandleNatives},
    {"java/lang/invoke/MethodHandle", kMethodHandle},
    {"java/lang/invoke/VarHandle", kVarHandle},
};

}  // namespace

std::span<const NativeClass> MethodHandleNatives() { return kClasses; }

}  // namespace tenon::vm
