// The runtime's structures, as small as the tests can have them. Expected IR
// shows their offsets, so new fields go at the end.

#ifndef TENON_JIT_TESTING_FAKE_LAYOUT_H_
#define TENON_JIT_TESTING_FAKE_LAYOUT_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "heap/mutator_state.h"
#include "jit/runtime.h"

namespace tenon::jit {

inline constexpr uint8_t kFakeDisplaySize = 3;
inline constexpr size_t kMaxFakeClasses = 64;

struct FakeClass {
  std::array<const FakeClass*, kFakeDisplaySize> display;
  const FakeClass* component;
  const int32_t* slots;
  uint32_t multiplier;
  uint32_t mask;
  const void* selections;
  const void* initializing_thread;
  uint8_t depth;
  uint8_t state;
  uint64_t bit;  // 1 << its index.
  uint64_t bits_of_non_supertypes;
};

struct FakeThread {
  struct Lock {
    uint64_t object;
    uint32_t is_recursive;
  };

  heap::MutatorState mutator;
  alignas(256) uintptr_t stack_limit;
  FakeClass** class_table;
  Lock* lock_top;
  Lock* lock_end;
  std::array<uint64_t, 16> arguments;
};

inline constexpr Layout kFakeLayout = {
    .thread = {.stack_limit = offsetof(FakeThread, stack_limit),
               .class_table = offsetof(FakeThread, class_table),
               .lock_top = offsetof(FakeThread, lock_top),
               .lock_end = offsetof(FakeThread, lock_end),
               .arguments = offsetof(FakeThread, arguments)},
    .klass = {.display = offsetof(FakeClass, display),
              .depth = offsetof(FakeClass, depth),
              .component = offsetof(FakeClass, component),
              .state = offsetof(FakeClass, state),
              .initializing_thread = offsetof(FakeClass, initializing_thread),
              .selections = offsetof(FakeClass, selections)},
    .supertypes = {.slots = offsetof(FakeClass, slots),
                   .multiplier = offsetof(FakeClass, multiplier),
                   .mask = offsetof(FakeClass, mask)},
    .selections = {.selector_hash = 4, .mask = 8, .entries = 16},
    .display_size = kFakeDisplaySize,
    .initializing_state = 3};

}  // namespace tenon::jit

#endif  // TENON_JIT_TESTING_FAKE_LAYOUT_H_
