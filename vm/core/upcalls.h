// What the core needs of the layers above it. They are bound at link time.

#ifndef TENON_VM_CORE_UPCALLS_H_
#define TENON_VM_CORE_UPCALLS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

struct ClassDefinition;

// From vm/natives.

// Sets the native method's `native_function`, or throws and returns false. The
// function takes the lock of a synchronized method itself.
[[nodiscard]] bool BindNative(Thread& thread, Method* method);

// Throwable.fillInStackTrace. It runs no Java code, and if the heap is full it
// leaves the trace empty and throws nothing.
void FillInStackTrace(Thread& thread, Handle throwable);
// Turns a backtrace that keeps classes loaded into stack trace elements that do
// not. If they cannot be made, it drops the trace and throws nothing.
void DetachStackTrace(Thread& thread, Handle throwable);

// From vm/continuations.

// Both return false if the thread is pinned. After unmounting it, the caller
// returns to generated code at once.
bool LockOrUnmount(Thread& thread, Handle object);
bool UnmountToWait(Thread& thread, Handle object, int64_t milliseconds);
// For JavaFrames. It begins as an exit frame does, and reaches no safepoint.
std::vector<uint64_t> CopyFrozenFrames(Ref continuation);

// From vm/management.

// From vm/agents.

using ClassParser =
    FunctionRef<const classfile::ClassFile*(const ClassDefinition&)>;
// Shows the class to the transformers, and parses what they make of it. Returns
// null if they leave it alone, or if it throws.
const classfile::ClassFile* TransformClass(Thread& thread,
                                           const ClassDefinition& definition,
                                           Arena& arena, ClassParser parse);

// From vm/archive.

struct ParsedClass {
  const classfile::ClassFile* file = nullptr;
  const classfile::VerificationRecord* verification = nullptr;
};
// What the archive has for exactly these bytes; no file if it has nothing.
ParsedClass FindParsedClass(std::string_view name,
                            std::span<const uint8_t> bytes);

// From vm/invoke. The core keeps the results and remembers the failures.

Ref MakeMethodType(Thread& thread, Class* accessor,
                   std::string_view descriptor);
Ref MakeMethodHandleConstant(Thread& thread, Class* holder, uint16_t index);
Ref MakeDynamicConstant(Thread& thread, Class* holder, uint16_t index);

// Each returns the static method to call, or null if it throws, and sets the
// last argument for it.
Method* LinkDynamicCall(Thread& thread, Class* holder, uint16_t index,
                        Local& appendix);
// For invoke, invokeExact and VarHandle's access modes.
Method* LinkHandleCall(Thread& thread, Class* caller, Class* handle_class,
                       std::string_view name, std::string_view descriptor,
                       Local& appendix);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_UPCALLS_H_
