// How the VM records an event of its own:
//
//   Record(Kind::kSystemGC, {.thread = &thread, .start = start}, {false});
//
// Nothing here reaches a safepoint.

#ifndef TENON_VM_RECORDER_RECORD_H_
#define TENON_VM_RECORDER_RECORD_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "base/units.h"
#include "vm/core/loader.h"
#include "vm/core/thread.h"
#include "vm/recorder/kinds.h"
#include "vm/recorder/traces.h"

namespace tenon::vm::recorder {

// A class that is being unloaded, and its loader.
struct DeadClass {
  const Class& klass;
};
struct LoaderOfDeadClass {
  const Class& klass;
};

// Of a field. A Ref is a java.lang.Thread. Text serves for a string, and for
// any type that is only a word. A number serves for a key as well.
struct Value {
  // NOLINTBEGIN(google-explicit-constructor)
  template <typename T>
  Value(const T& given) : held(Convert(given)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<int64_t, float, double, std::string_view, Ref, const Class*,
               const Method*, const Loader*, const Trace*, DeadClass,
               LoaderOfDeadClass>
      held;

 private:
  template <typename T>
  static auto Convert(const T& given) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<int64_t>(given);
    } else if constexpr (std::is_same_v<T, Bytes>) {
      return static_cast<int64_t>(given.count());
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return std::string_view(given);
    } else {
      return given;
    }
  }
};

// What an event's type may have besides its fields. Times are values of
// MonotonicNanoseconds(), and 0 is now.
struct Occasion {
  Thread* thread =
      nullptr;  // The caller, running; or null, for no Java thread.
  int64_t start = 0;
  int64_t end = 0;
  // In place of that thread's own.
  Ref java_thread = nullptr;
  uint64_t trace_key = 0;
};

// Unless the kind is disabled, the event is shorter than its threshold, or the
// thread is excluded. The values are the fields of the JDK's type, in order.
// Only a running thread may give one that is in the heap, or metadata.
void Record(Kind kind, const Occasion& occasion,
            std::initializer_list<Value> values);

// Java keeps some threads out of recordings for a while.
void SetExcluded(Ref java_thread, bool is_excluded);
bool IsExcluded(Ref java_thread);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_RECORD_H_
