#include "vm/classes/resolution_failures.h"

#include <utility>

#include "vm/core/loader.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

// The exceptions themselves are not kept: their stack traces would keep the
// classes of whoever came first from being unloaded.
struct ResolutionFailure {
  struct Summary {
    Root* mirror = nullptr;  // Null if there was no such exception.
    Root* message = nullptr;
  };

  LinkKey key;
  Summary error;
  Summary cause;
  ResolutionFailure* next;
};

namespace {

using Summary = ResolutionFailure::Summary;

Summary Summarize(ClassGroup& group, Ref exception) {
  return {group.Keep(MirrorOf(exception.klass())),
          group.Keep(known::throwable_message.Get(exception))};
}

// Returns false if what it has thrown is a failure to make the exception.
bool ThrowAgain(Thread& thread, const Summary& summary) {
  Class* klass = ClassOfMirror(summary.mirror->Get());
  const Local message(thread, summary.message->Get());
  Throw(thread, klass, message);
  return thread.exception.klass() == klass;
}

const ResolutionFailure* FindFailure(const Class* holder, LinkKey key) {
  const ResolutionFailure* failure = holder->failures;
  while (failure != nullptr && failure->key != key) failure = failure->next;
  return failure;
}

void Remember(Class* holder, LinkKey key, Ref error) {
  ClassGroup& group = *holder->group;
  const Ref cause = known::throwable_cause.Get(error);
  holder->failures = group.arena.New<ResolutionFailure>(ResolutionFailure{
      .key = key,
      .error = Summarize(group, error),
      .cause = cause && cause != error ? Summarize(group, cause) : Summary(),
      .next = holder->failures});
}

}  // namespace

bool SettleFailure(Thread& thread, Class* holder, LinkKey key,
                   FunctionRef<bool()> is_linked) {
  if (!IsPending(thread, Throwable::kLinkageError)) return false;
  {
    MutexLock lock(holder->loader->mutex);
    if (!is_linked() && !HasFailed(holder, key)) {
      Remember(holder, key, thread.exception);
      return false;
    }
  }
  thread.TakeException();
  return !RepeatLinkageError(thread, holder, key);
}

void ForgetFailure(Class* holder, LinkKey key) {
  ResolutionFailure* previous = nullptr;
  for (ResolutionFailure* failure = holder->failures; failure != nullptr;
       previous = std::exchange(failure, failure->next)) {
    if (failure->key != key) continue;
    if (previous == nullptr) {
      holder->failures = failure->next;
    } else {
      previous->next = failure->next;
    }
    return;
  }
}

bool HasFailed(const Class* holder, LinkKey key) {
  return FindFailure(holder, key) != nullptr;
}

bool RepeatLinkageError(Thread& thread, const Class* holder, LinkKey key) {
  const ResolutionFailure* failure = FindFailure(holder, key);
  if (failure == nullptr) return false;

  Local cause(thread);
  if (failure->cause.mirror != nullptr && ThrowAgain(thread, failure->cause)) {
    cause = thread.TakeException();
  }
  if (ThrowAgain(thread, failure->error) && cause) {
    known::throwable_cause.Set(thread.exception, *cause);
  }
  return true;
}

}  // namespace tenon::vm
