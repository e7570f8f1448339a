#include "vm/objects/exceptions.h"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "vm/core/events.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/memory/young_roots.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/class_services.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/objects/scoped_values.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

constinit std::array classes = {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it joins two literals.
#define TENON_KNOWN_CLASS(name, package) KnownClass(package #name),
    TENON_FOR_EACH_THROWABLE(TENON_KNOWN_CLASS)
#undef TENON_KNOWN_CLASS
};

// A full heap has no room for an error, so spares are made in advance, chained
// through their causes. Each but the last has room for a stack trace and is
// thrown once. With no constructor run, the last takes no stack trace, cause or
// suppressed exception, and so can be shared.
constexpr int kSparesWithTrace = 4;
constexpr int32_t kSpareTraceDepth = 128;
constinit Mutex spares_mutex;

KnownClass& ClassOf(Throwable kind) {
  return classes[static_cast<size_t>(kind)];
}

bool AreErrorsPrepared() {
  return universe->spare_out_of_memory_error != nullptr;
}

Ref TakeSpare() {
  MutexLock lock(spares_mutex);
  const Ref spare = universe->spare_out_of_memory_error->Get();
  if (const Ref next = known::throwable_cause.Get(spare)) {
    universe->spare_out_of_memory_error->Set(next);
    young_roots.Note(universe->spare_out_of_memory_error->place());
    known::throwable_cause.Set(spare, nullptr);
  }
  return spare;
}

// Until these exist, an allocation that fails ends the process.
Ref MakeSpares(Thread& thread) {
  Class* klass = ClassOf(Throwable::kOutOfMemoryError).IfLoaded();
  const Local message(thread, NewString(thread, "Java heap space"));
  Local first(thread);
  for (int i = 0; i <= kSparesWithTrace; ++i) {
    const Local room(thread, first ? Backtrace::New(thread, kSpareTraceDepth,
                                                    kSpareTraceDepth)
                                   : nullptr);
    const Ref spare = NewInstance(thread, klass);
    known::throwable_message.Set(spare, *message);
    known::backtrace.Set(spare, *room);
    known::throwable_cause.Set(spare, *first);
    first = spare;
  }
  return *first;
}

}  // namespace

Thrown Throw(Thread& thread, Class* klass, Handle message) {
  thread.exception = nullptr;
  if (!EnsureInitialized(thread, klass)) return {};
  const char* descriptor = message ? "(Ljava/lang/String;)V" : "()V";
  Method* constructor =
      klass->DeclaredMethod(Intern("<init>"), Intern(descriptor));
  if (constructor == nullptr) {
    return Throw(thread, Throwable::kNoSuchMethodError,
                 classfile::ExternalMethodName(klass->name->view(), "<init>",
                                               descriptor));
  }
  const Local exception(thread, NewInstance(thread, klass));
  if (!exception) return {};
  if (message) {
    Call(thread, constructor, exception, message);
  } else {
    Call(thread, constructor, exception);
  }
  if (!thread.has_exception()) thread.exception = *exception;
  return {};
}

Thrown Throw(Thread& thread, Throwable kind) {
  thread.exception = nullptr;
  Class* klass = ClassOf(kind).Load(thread);
  return klass != nullptr ? Throw(thread, klass, nullptr) : Thrown();
}

Thrown Throw(Thread& thread, Throwable kind, std::string_view message,
             Handle cause) {
  thread.exception = nullptr;
  if (known::throwable.IfLoaded() == nullptr) {
    Fatal("%s before the first classes are loaded: %s", ClassOf(kind).name(),
          std::string(message).c_str());
  }
  Class* klass = ClassOf(kind).Load(thread);
  if (klass == nullptr) return {};
  const Local text(thread, NewString(thread, message));
  if (text) Throw(thread, klass, text);
  if (cause && thread.exception.klass() == klass) {
    known::throwable_cause.Set(thread.exception, *cause);
  }
  return {};
}

Thrown ThrowFormatted(Thread& thread, Throwable kind, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char* message = nullptr;
  const int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  if (length < 0) return ThrowOutOfMemory(thread);
  Throw(thread, kind, message);
  std::free(message);
  return {};
}

Thrown ThrowOutOfMemory(Thread& thread) {
  if (!AreErrorsPrepared()) {
    std::fputs(
        "Error occurred during initialization of VM\n"
        "The heap is too small to start: raise -Xmx\n",
        stderr);
    std::_Exit(1);
  }
  events.out_of_memory.Post(thread, "Java heap space");
  const Local error(thread, TakeSpare());
  if (known::backtrace.Get(*error)) FillInStackTrace(thread, error);
  thread.exception = *error;
  return {};
}

Thrown ThrowStackOverflow(Thread& thread) {
  if (!AreErrorsPrepared()) Fatal("the stack overflowed during boot");
  EndInterruptedScope(thread);
  thread.exception = nullptr;
  const Local error(
      thread,
      NewInstance(thread, ClassOf(Throwable::kStackOverflowError).IfLoaded()));
  if (!error) return {};
  FillInStackTrace(thread, error);
  thread.exception = *error;
  return {};
}

bool CheckStack(Thread& thread) {
  if (Address(__builtin_frame_address(0)) > thread.overflow_limit) return true;
  return ThrowStackOverflow(thread);
}

Thrown ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length) {
  return ThrowFormatted(thread, Throwable::kArrayIndexOutOfBoundsException,
                        "Index %d out of bounds for length %d", index, length);
}

Thrown ThrowArrayStore(Thread& thread, Class* value_class) {
  return Throw(thread, Throwable::kArrayStoreException,
               value_class->ExternalName());
}

Thrown ThrowDivisionByZero(Thread& thread) {
  return Throw(thread, Throwable::kArithmeticException, "/ by zero");
}

Thrown ThrowUnsupported(Thread& thread, std::string_view feature) {
  return Throw(thread, Throwable::kInternalError,
               absl::StrCat("Tenon does not support ", feature));
}

bool IsPending(Thread& thread, Throwable kind) {
  return ClassOf(kind).HasInstance(thread.exception);
}

bool PrepareErrors(Thread& thread) {
  if (AreErrorsPrepared()) return true;
  // The last two are what the first failure of any initialiser needs.
  for (const Throwable kind :
       {Throwable::kOutOfMemoryError, Throwable::kStackOverflowError,
        Throwable::kExceptionInInitializerError,
        Throwable::kNoClassDefFoundError}) {
    if (ClassOf(kind).Initialize(thread) == nullptr) return false;
  }
  universe->spare_out_of_memory_error = BootLoader()->Keep(MakeSpares(thread));
  return true;
}

}  // namespace tenon::vm
