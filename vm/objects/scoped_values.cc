#include "vm/objects/scoped_values.h"

#include <cstdint>
#include <string_view>

#include "vm/core/frame.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

constexpr char kThread[] = "java/lang/Thread";
constexpr char kCarrier[] = "java/lang/ScopedValue$Carrier";
constexpr uint32_t kBindingsLocal = 1;

constinit KnownField<Ref> bindings(kThread, "scopedValueBindings");

bool IsRunWith(const Method* method, std::string_view holder) {
  return method->name->view() == "runWith" &&
         method->holder->name->view() == holder;
}

// What a Carrier's runWith calls to begin or end its scope. It runs the scope's
// code through another class.
bool IsBookkeeping(const Method* method) {
  const std::string_view holder = method->holder->name->view();
  return holder == kThread || holder == "java/lang/ScopedValue" ||
         holder == "java/lang/ScopedValue$Cache";
}

Ref FindBindings(JavaFrames& frames) {
  for (JavaFrame frame; frames.Next(frame);) {
    if (IsRunWith(frame.method, kCarrier) || IsRunWith(frame.method, kThread)) {
      return frames.ReferenceInLocal(kBindingsLocal);
    }
  }
  return MirrorOf(known::thread.IfLoaded());
}

}  // namespace

Ref FindScopedValueBindings(Thread& thread) {
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  return FindBindings(frames);
}

void EndInterruptedScope(Thread& thread) {
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  for (JavaFrame frame; frames.Next(frame);) {
    if (IsRunWith(frame.method, kCarrier)) {
      bindings.Set(thread.current, FindBindings(frames));
      thread.scoped_value_cache = nullptr;
      return;
    }
    if (!IsBookkeeping(frame.method)) return;
  }
}

}  // namespace tenon::vm
