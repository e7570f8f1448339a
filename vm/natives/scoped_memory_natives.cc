// Closing a shared arena. Every access to its memory is made by a @Scoped
// method, which checks that the session is open and keeps it reachable to the
// end. Java has marked the session closed, so no new access can begin; what is
// left is to wait for those that passed the check before, and to take threads
// out of compiled loops that check only once.

#include <atomic>

#include "base/os_thread.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/raw_memory.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/safepoints.h"
#include "vm/core/special_accesses.h"
#include "vm/natives/tables.h"
#include "vm/stacks/thread_roots.h"

namespace tenon::vm {
namespace {

bool RunsScopedMethod(Thread& owner, const Frame& frame) {
  if (frame.kind() == Frame::Kind::kInterpreted) {
    return frame.code()->method->Has(VmAnnotation::kScoped);
  }
  if (frame.kind() != Frame::Kind::kCompiled) return false;
  JavaFrame activation;
  for (int depth = 0; compiler::DescribeFrame(owner, frame, depth, activation);
       ++depth) {
    if (activation.method->Has(VmAnnotation::kScoped)) return true;
  }
  return false;
}

// Each thread looks at its own stack, to any depth: linking may run Java on top
// of an access. One that is in none is not looked at again until it has run.
bool IsBeingAccessed(Thread& thread, Handle session) {
  std::atomic<bool> is_found = false;
  ForEachThreadInTurn(thread, [&](Thread& other) {
    if (&other == &thread || other.attendance.is_stack_examined) return;
    bool is_in_access = false;
    for (Frame frame = Frame::Top(other); frame; frame = frame.Caller()) {
      if (frame.kind() == Frame::Kind::kCompiled) {
        compiler::OnSessionClosed(frame);
      }
      if (!RunsScopedMethod(other, frame)) continue;
      is_in_access = true;
      VisitRootsInFrame(other, frame, [&](Ref* root) {
        if (LoadRoot(*root) == *session) is_found = true;
      });
    }
    other.attendance.is_stack_examined = !is_in_access;
  });
  return is_found;
}

void CloseScope(Thread& thread, Ref /*self*/, Handle session, Ref /*error*/) {
  while (IsBeingAccessed(thread, session)) {
    const SafeScope safe(thread);
    OsThread::Yield();
  }
}

constexpr NativeEntry kScopedMemoryAccess[] = {
    {"registerNatives", DoNothing},
    {"closeScope0", kNative<CloseScope>},
};

constexpr NativeClass kClasses[] = {
    {"jdk/internal/misc/ScopedMemoryAccess", kScopedMemoryAccess},
};

}  // namespace

std::span<const NativeClass> ScopedMemoryNatives() { return kClasses; }

}  // namespace tenon::vm
