#include "vm/core/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "base/os_thread.h"
#include "vm/compiler/compiler.h"
#include "vm/core/exceptions.h"
#include "vm/core/frame.h"
#include "vm/core/handle.h"
#include "vm/core/monitors.h"
#include "vm/core/safepoints.h"
#include "vm/core/stubs.h"
#include "vm/memory/memory.h"

namespace tenon::vm {
namespace {

constinit thread_local Thread* current_thread = nullptr;

}  // namespace

Thread* Thread::Current() { return current_thread; }

Thread* Thread::Create() {
  auto* thread = new Thread;
  thread->code_base = Address(tenon_interpreter_entry);
  thread->class_table = vm::class_table;
  thread->heap_base = vm::heap_base;
  Enlist(*thread);
  return thread;
}

void Thread::AttachToThisStack() {
  current_thread = this;
  os_id = static_cast<int32_t>(syscall(SYS_gettid));
  const OsThread::Stack stack = OsThread::CurrentStack();
  stack_high = stack.high;
  overflow_limit = stack.low + kStackSlack;
  BecomeRunning();
}

void Thread::Destroy() {
  UnlockNewest(*this, locks.top - locks.bottom);
  compiler::OnThreadDestroyed(*this);
  memory::Detach(*this);
  Delist(*this);
  if (current_thread == this) current_thread = nullptr;
  delete extension;
  std::free(locks.bottom);
  delete this;
}

bool Thread::CheckStack() {
  if (Address(__builtin_frame_address(0)) > overflow_limit) return true;
  return ThrowStackOverflow(*this);
}

void Thread::VisitRoots(RootVisitor visit) {
  for (Ref* root :
       {&exception, &current, &carrier, &scoped_value_cache, &awaited}) {
    visit(root);
  }
  for (Local* local = locals; local != nullptr; local = local->previous_) {
    visit(&local->value_);
  }
  for (LockStack::Entry* entry = locks.bottom; entry != locks.top; ++entry) {
    visit(&entry->object);
  }
  if (extension != nullptr) extension->VisitRoots(visit);
  for (Frame frame = Frame::Top(*this); frame; frame = frame.Caller()) {
    frame.VisitRoots(*this, visit);
  }
}

}  // namespace tenon::vm
