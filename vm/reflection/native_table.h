// How the VM's own native methods are written and listed:
//
//   int32_t HashCode(Thread& thread, Handle self) { ... }
//   constexpr NativeEntry kMethods[] = {{"hashCode", kNative<HashCode>}};
//
// A function takes the thread and then exactly the Java arguments: the receiver
// if there is one, and nothing for the class of a static method. A reference is
// a Handle; or a Ref, if the function uses it before any safepoint; or a
// Class*, if it is a java.lang.Class (null stays null). It returns void, a
// number, a Ref, or a Class* for its mirror. It starts and ends with the thread
// running, and throws as exceptions.h says.

#ifndef TENON_VM_REFLECTION_NATIVE_TABLE_H_
#define TENON_VM_REFLECTION_NATIVE_TABLE_H_

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

struct NativeEntry {
  // The method's name; followed by its descriptor if the name is overloaded.
  const char* name;
  NativeFunction function;
};

struct NativeClass {
  const char* name;
  std::span<const NativeEntry> methods;
};

// Each source file that has natives lists them in one of these.
using NativeTable = std::span<const NativeClass> (*)();
// For boot. The list lasts.
void SetNativeTables(std::span<const NativeTable> tables);
// Null if no table has the method.
NativeFunction FindBuiltInNative(const Method* method);

namespace internal {

template <typename T>
inline constexpr size_t kSlotsOf =
    std::is_same_v<T, int64_t> || std::is_same_v<T, uint64_t> ||
            std::is_same_v<T, double>
        ? 2
        : 1;

template <typename T>
T TakeArgument(Slot& slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle(slot.reference());
  } else if constexpr (std::is_same_v<T, Class*>) {
    return slot.As<Ref>() ? ClassOfMirror(slot.As<Ref>()) : nullptr;
  } else {
    return slot.As<T>();
  }
}

template <typename T>
Slot MakeResult(T value) {
  if constexpr (std::is_same_v<T, Class*>) {
    return value != nullptr ? Slot::Of(MirrorOf(value)) : Slot();
  } else {
    return Slot::Of(value);
  }
}

template <auto function>
struct NativeAdapter;

template <typename Result, typename... Parameters,
          Result (*function)(Thread&, Parameters...)>
struct NativeAdapter<function> {
  static constexpr size_t FirstSlotOf(size_t parameter) {
    constexpr std::array<size_t, sizeof...(Parameters)> kSizes = {
        kSlotsOf<Parameters>...};
    size_t slot = 0;
    for (size_t i = 0; i < parameter; ++i) slot += kSizes[i];
    return slot;
  }

  static Slot Run(Thread& thread, [[maybe_unused]] Method* method,
                  [[maybe_unused]] Slot* arguments) {
    TENON_DCHECK(method->argument_slots == FirstSlotOf(sizeof...(Parameters)));
    const auto call = [&]<size_t... i>(std::index_sequence<i...>) {
      return function(thread,
                      TakeArgument<Parameters>(arguments[FirstSlotOf(i)])...);
    };
    if constexpr (std::is_void_v<Result>) {
      call(std::index_sequence_for<Parameters...>());
      return {};
    } else {
      return MakeResult(call(std::index_sequence_for<Parameters...>()));
    }
  }
};

}  // namespace internal

template <auto function>
inline constexpr NativeFunction kNative =
    &internal::NativeAdapter<function>::Run;

// For a question whose answer is a fact about this VM.
template <auto answer>
inline constexpr NativeFunction kAlways =
    [](Thread& /*thread*/, Method* /*method*/, Slot* /*arguments*/) {
      return Slot::Of(answer);
    };

// For `registerNatives`, as the tables bind by name. Any other use says why.
inline Slot DoNothing(Thread& /*thread*/, Method* /*method*/,
                      Slot* /*arguments*/) {
  return {};
}

}  // namespace tenon::vm

#endif  // TENON_VM_REFLECTION_NATIVE_TABLE_H_
