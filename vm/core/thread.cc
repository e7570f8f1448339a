#include "vm/core/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/check.h"
#include "base/os_thread.h"
#include "vm/core/current_thread.h"
#include "vm/core/handle.h"
#include "vm/core/safepoints.h"
#include "vm/core/stubs.h"
#include "vm/memory/memory.h"

namespace tenon::vm {
namespace {

using internal::current_thread;

// The crash report runs there if native code has used up the thread's stack.
void* InstallSignalStack() {
  constexpr size_t kSize = KiB(64).count();
  const stack_t own = {
      .ss_sp = std::malloc(kSize), .ss_flags = 0, .ss_size = kSize};
  stack_t earlier = {};
  if (own.ss_sp != nullptr && sigaltstack(&own, &earlier) == 0) {
    if (earlier.ss_flags == SS_DISABLE) return own.ss_sp;
    sigaltstack(&earlier, nullptr);
  }
  std::free(own.ss_sp);
  return nullptr;
}

void RemoveSignalStack(void* stack) {
  const stack_t none = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (stack != nullptr && sigaltstack(&none, nullptr) == 0) std::free(stack);
}

// The JDK's launcher starts `main` on a stack with no guard page, where native
// code that overflowed would write over whatever is mapped below. The kernel
// guards the first thread's.
constinit thread_local Address own_guard;

// Returns the stack's new low end.
Address EnsureGuardPage(int32_t os_id, Address low) {
  pthread_attr_t attributes;
  if (os_id == getpid() || pthread_getattr_np(pthread_self(), &attributes)) {
    return low;
  }
  size_t guard_size = 0;
  pthread_attr_getguardsize(&attributes, &guard_size);
  pthread_attr_destroy(&attributes);
  const Address page = low.AlignUp(kPageSize);
  if (guard_size != 0 || mprotect(page.As(), kPageSize.count(), PROT_NONE)) {
    return low;
  }
  own_guard = page;
  return page + kPageSize;
}

// The stack is its owner's again, who may use it for anything.
void RemoveGuardPage() {
  if (own_guard.is_null()) return;
  mprotect(std::exchange(own_guard, {}).As(), kPageSize.count(),
           PROT_READ | PROT_WRITE);
}

}  // namespace

void LockStack::Grow() {
  constexpr size_t kFirstCapacity = 16;
  const size_t size = top - bottom;
  const size_t capacity = std::max(size * 2, kFirstCapacity);
  auto* grown =
      static_cast<Entry*>(std::realloc(bottom, capacity * sizeof(Entry)));
  if (grown == nullptr) ExitForLackOfMemory("a lock stack");
  *this = {.top = grown + size, .end = grown + capacity, .bottom = grown};
}

constinit thread_local Thread* internal::current_thread = nullptr;

Thread* Thread::Current() { return current_thread; }

Thread* Thread::Create() {
  auto* thread = new Thread;
  thread->code_base = Address(tenon_interpreter_entry);
  thread->dispatch_table = tenon_dispatch_table;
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
  overflow_limit = EnsureGuardPage(os_id, stack.low) + kStackSlack;
  signal_stack = InstallSignalStack();
  BecomeRunning();
}

void Thread::Destroy() {
  memory::Detach(*this);
  Delist(*this);
  if (current_thread == this) {
    current_thread = nullptr;
    RemoveGuardPage();
  }
  RemoveSignalStack(signal_stack);
  delete extension;
  std::free(locks.bottom);
  delete this;
}

void Thread::VisitRootsOutsideFrames(RootVisitor visit) {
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
}

}  // namespace tenon::vm
