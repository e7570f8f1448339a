#include "vm/core/resolution_failures.h"

#include "vm/core/class_loading.h"
#include "vm/core/exceptions.h"
#include "vm/core/known.h"

namespace tenon::vm {

struct ResolutionFailure {
  const void* key;
  Root* error;
  ResolutionFailure* next;
};

namespace {

constinit KnownField<Ref> message_field("java/lang/Throwable", "detailMessage");
constinit KnownField<Ref> cause_field("java/lang/Throwable", "cause");

}  // namespace

void RememberLinkageError(Thread& thread, Class* holder, const void* key) {
  if (!IsPending(thread, Throwable::kLinkageError)) return;
  ClassGroup* group = holder->group;
  MutexLock lock(holder->loader->mutex);
  holder->failures = group->arena.New<ResolutionFailure>(
      ResolutionFailure{key, group->Keep(thread.exception), holder->failures});
}

bool RepeatLinkageError(Thread& thread, const Class* holder, const void* key) {
  const ResolutionFailure* failure = holder->failures;
  while (failure != nullptr && failure->key != key) failure = failure->next;
  if (failure == nullptr) return false;

  // A fresh error, with this attempt's stack trace.
  const Local first(thread, failure->error->Get());
  const Local message(thread, message_field.Get(*first));
  Throw(thread, first->klass(), message);
  const Ref cause = cause_field.Get(*first);
  if (thread.exception.klass() == first->klass() && cause != *first) {
    cause_field.Set(thread.exception, cause);
  }
  return true;
}

}  // namespace tenon::vm
