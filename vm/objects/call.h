// Calls from C++ to Java.

#ifndef TENON_VM_OBJECTS_CALL_H_
#define TENON_VM_OBJECTS_CALL_H_

#include <cstddef>
#include <span>
#include <type_traits>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// Calls exactly `method`, whose class is linked, with the arguments that are in
// `thread.arguments`. No safepoint may pass between putting them there and
// this. If it throws, the result is zero and the exception is in the thread.
Slot CallWithArguments(Thread& thread, Method* method);

namespace internal {

inline void PutArgument(Slot*& next, Handle value) {
  *next++ = Slot::Of(*value);
}
template <typename T>
  requires std::is_arithmetic_v<T>
void PutArgument(Slot*& next, T value) {
  *next = Slot::Of(value);
  next += sizeof(T) == 8 ? 2 : 1;
}

}  // namespace internal

// Arguments are handles, nullptr, and numbers of exactly the parameters'
// widths.
template <typename Result = void, typename... Arguments>
Result Call(Thread& thread, Method* method, const Arguments&... arguments) {
  [[maybe_unused]] Slot* next = thread.arguments.data();
  (internal::PutArgument(next, arguments), ...);
  TENON_DCHECK(next - thread.arguments.data() == method->argument_slots);
  [[maybe_unused]] const Slot result = CallWithArguments(thread, method);
  if constexpr (!std::is_void_v<Result>) return result.As<Result>();
}

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_CALL_H_
