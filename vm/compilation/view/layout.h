// Where compiled code finds the fields of the VM's structures.

#ifndef TENON_VM_COMPILATION_VIEW_LAYOUT_H_
#define TENON_VM_COMPILATION_VIEW_LAYOUT_H_

#include <cstddef>
#include <cstdint>

#include "jit/runtime.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

using Selections = decltype(Class::selections)::Table;

inline constexpr jit::Layout kLayout = {
    .thread = {.stack_limit = offsetof(Thread, stack_limit),
               .code_base = offsetof(Thread, code_base),
               .class_table = offsetof(Thread, class_table),
               .lock_top = offsetof(Thread, locks.top),
               .lock_end = offsetof(Thread, locks.end),
               .current_thread = offsetof(Thread, current),
               .carrier_thread = offsetof(Thread, carrier),
               .scoped_value_cache = offsetof(Thread, scoped_value_cache),
               .arguments = offsetof(Thread, arguments)},
    .klass = {.display = offsetof(Class, display),
              .depth = offsetof(Class, depth),
              .component = offsetof(Class, component),
              .super = offsetof(Class, super),
              .flags = offsetof(Class, flags),
              .mirror = offsetof(Class, mirror),
              .has_finalizer = offsetof(Class, has_finalizer),
              .state = offsetof(Class, state),
              .initializing_thread = offsetof(Class, initializing_thread),
              .selections = offsetof(Class, selections)},
    .supertypes = {.slots = offsetof(Class, secondary_table.slots),
                   .multiplier = offsetof(Class, secondary_table.multiplier),
                   .mask = offsetof(Class, secondary_table.mask)},
    .selections = {.selector_hash = offsetof(Selector, hash_code),
                   .mask = offsetof(Selections, mask),
                   .entries = sizeof(Selections)},
    .method_profile = offsetof(Method, code),
    .countdown = offsetof(MethodCode, call_budget),
    .method_entry = offsetof(Method, entry_offset),
    .mirror_class = pinned::kMirrorClass,
    .handle_form = pinned::kMethodHandleForm,
    .form_entry = pinned::kLambdaFormEntry,
    .member_target = pinned::kMemberTarget,
    .referent = pinned::kReferent,
    .display_size = Class::kDisplaySize,
    .initializing_state = static_cast<uint8_t>(ClassState::kInitializing)};

inline constexpr jit::Layout kWideLayout = [] {
  jit::Layout layout = kLayout;
  layout.has_wide_references = true;
  return layout;
}();

static_assert(jit::kSupertypeHashShift == SupertypeTable::kShift);
static_assert(static_cast<uint32_t>(jit::kCrowdedSupertypeSlot) ==
              SupertypeTable::kCrowded);
static_assert(jit::kArrayLengthOffset == kArrayLengthOffset);
static_assert(jit::FirstElementOffset(jit::Cell::kInt) == ArrayBaseOffset(4));
static_assert(jit::FirstElementOffset(jit::Cell::kLong) == ArrayBaseOffset(8));

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_VIEW_LAYOUT_H_
