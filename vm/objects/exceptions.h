// Throwing from C++. A function that throws leaves the exception in its thread
// and returns null, false or zero; its caller returns likewise, without calling
// anything that may run Java or throw.

#ifndef TENON_VM_OBJECTS_EXCEPTIONS_H_
#define TENON_VM_OBJECTS_EXCEPTIONS_H_

#include <cstdint>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// clang-format off
#define TENON_FOR_EACH_THROWABLE(X)                \
  X(AbstractMethodError, "java/lang/")             \
  X(ArithmeticException, "java/lang/")             \
  X(ArrayIndexOutOfBoundsException, "java/lang/")  \
  X(ArrayStoreException, "java/lang/")             \
  X(BootstrapMethodError, "java/lang/")            \
  X(ClassCastException, "java/lang/")              \
  X(ClassCircularityError, "java/lang/")           \
  X(ClassFormatError, "java/lang/")                \
  X(ClassNotFoundException, "java/lang/")          \
  X(CloneNotSupportedException, "java/lang/")      \
  X(Error, "java/lang/")                           \
  X(ExceptionInInitializerError, "java/lang/")     \
  X(IllegalAccessError, "java/lang/")              \
  X(IllegalAccessException, "java/lang/")          \
  X(IllegalArgumentException, "java/lang/")        \
  X(IllegalCallerException, "java/lang/")          \
  X(IllegalMonitorStateException, "java/lang/")    \
  X(IllegalStateException, "java/lang/")           \
  X(IllegalThreadStateException, "java/lang/")     \
  X(IncompatibleClassChangeError, "java/lang/")    \
  X(IndexOutOfBoundsException, "java/lang/")       \
  X(InstantiationError, "java/lang/")              \
  X(InstantiationException, "java/lang/")          \
  X(InternalError, "java/lang/")                   \
  X(InterruptedException, "java/lang/")            \
  X(LinkageError, "java/lang/")                    \
  X(NegativeArraySizeException, "java/lang/")      \
  X(NoClassDefFoundError, "java/lang/")            \
  X(NoSuchFieldError, "java/lang/")                \
  X(NoSuchMethodError, "java/lang/")               \
  X(NullPointerException, "java/lang/")            \
  X(OutOfMemoryError, "java/lang/")                \
  X(SecurityException, "java/lang/")               \
  X(StackOverflowError, "java/lang/")              \
  X(StringIndexOutOfBoundsException, "java/lang/") \
  X(UnsatisfiedLinkError, "java/lang/")            \
  X(UnsupportedClassVersionError, "java/lang/")    \
  X(UnsupportedOperationException, "java/lang/")   \
  X(VerifyError, "java/lang/")                     \
  X(WrongMethodTypeException, "java/lang/invoke/")
// clang-format on

enum class Throwable : uint8_t {
#define TENON_ENUMERATOR(name, package) k##name,
  TENON_FOR_EACH_THROWABLE(TENON_ENUMERATOR)
#undef TENON_ENUMERATOR
};

// What the throwing functions return, so that `return Throw(...)` gives the
// failure value of a function that returns a pointer, a Ref, a bool or a
// number.
struct Thrown {
  template <typename T>
  constexpr operator T() const {  // NOLINT(google-explicit-constructor)
    return T();
  }
};

// Each replaces any exception that is pending. If the new one cannot be made,
// what went wrong is thrown instead. Messages are modified UTF-8.
Thrown Throw(Thread& thread, Throwable kind);
Thrown Throw(Thread& thread, Throwable kind, std::string_view message,
             Handle cause = nullptr);
[[gnu::format(printf, 3, 4)]] Thrown ThrowFormatted(Thread& thread,
                                                    Throwable kind,
                                                    const char* format, ...);
// Through the constructor that takes a String, or none if `message` is null.
Thrown Throw(Thread& thread, Class* klass, Handle message);

// These two run no Java code.
Thrown ThrowOutOfMemory(Thread& thread);
Thrown ThrowStackOverflow(Thread& thread);

// For C++ that recurses. Throws StackOverflowError and returns false if the
// stack is used up.
[[nodiscard]] bool CheckStack(Thread& thread);

// With the messages that Java programs know.
Thrown ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length);
Thrown ThrowArrayStore(Thread& thread, Class* value_class);
Thrown ThrowDivisionByZero(Thread& thread);

// An InternalError that says that Tenon does not support `feature`.
Thrown ThrowUnsupported(Thread& thread, std::string_view feature);

// Whether an instance of `kind` is pending. Reaches no safepoint.
bool IsPending(Thread& thread, Throwable kind);

// Initialises the errors that must be thrown when no Java can run, and makes
// the spare OutOfMemoryError. Boot calls it after the first phase.
[[nodiscard]] bool PrepareErrors(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_EXCEPTIONS_H_
