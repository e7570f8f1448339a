// The natives of Throwable, StackTraceElement and NullPointerException.

#include <optional>
#include <string>

#include "classfile/null_pointer_message.h"
#include "vm/natives/tables.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

Ref FillInOwnTrace(Thread& thread, Handle self, int32_t /*unused*/) {
  FillInStackTrace(thread, self);
  return *self;
}

Ref ExplainNullPointer(Thread& thread, Handle self) {
  const std::optional origin = OriginOf(*self);
  if (!options().helpful_null_pointer_messages || !origin ||
      origin->method->info->code == nullptr) {
    return nullptr;
  }
  const std::string message = classfile::NullPointerMessage(
      origin->method->holder->pool(), *origin->method->info, origin->bci);
  return message.empty() ? nullptr : NewString(thread, message);
}

constexpr NativeEntry kThrowable[] = {
    {"fillInStackTrace", kNative<FillInOwnTrace>},
};

constexpr NativeEntry kStackTraceElement[] = {
    {"initStackTraceElements", kNative<FillStackTraceElements>},
};

constexpr NativeEntry kNullPointerException[] = {
    {"getExtendedNPEMessage", kNative<ExplainNullPointer>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/Throwable", kThrowable},
    {"java/lang/StackTraceElement", kStackTraceElement},
    {"java/lang/NullPointerException", kNullPointerException},
};

}  // namespace

std::span<const NativeClass> StackTraceNatives() { return kClasses; }

}  // namespace tenon::vm
