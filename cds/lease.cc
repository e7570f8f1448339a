// A mapping is moved while the program runs, and no write may be lost between
// making the copy and putting it in place. So the mapping is read-only for that
// time, and a thread that writes to it faults and tries again.

#include "cds/lease.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "cds/blocked_signals.h"

namespace tenon::cds {
namespace {

struct Mapping {
  Address start;
  Bytes size;
  std::atomic<bool> is_of_file = false;
};

constinit std::array<Mapping, 8> mappings;
constinit std::atomic<size_t> mapping_count = 0;
constinit std::atomic<bool> is_broken = false;
constinit std::once_flag catching_writes;
constinit struct sigaction next_fault_handler = {};

// The JDK uses the one above.
int LeaseSignal() { return SIGRTMAX - 3; }

void TakeDefaultAction(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

bool IsWriteToMapping(const siginfo_t& fault, const ucontext_t& context) {
  constexpr greg_t kByWrite = 2;
  return fault.si_code == SEGV_ACCERR &&
         (context.uc_mcontext.gregs[REG_ERR] & kByWrite) != 0 &&
         std::ranges::any_of(mappings, [&](const Mapping& mapping) {
           return Address(fault.si_addr) - mapping.start < mapping.size;
         });
}

// It stays for good, as a fault may be delivered after the move is over.
void OnFault(int number, siginfo_t* fault, void* context) {
  const struct sigaction& next = next_fault_handler;
  if (IsWriteToMapping(*fault, *static_cast<ucontext_t*>(context))) {
    sched_yield();
  } else if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) {
    TakeDefaultAction(number);
  } else if ((next.sa_flags & SA_SIGINFO) != 0) {
    next.sa_sigaction(number, fault, context);
  } else {
    next.sa_handler(number);
  }
}

void CatchWrites() {
  sigaction(SIGSEGV, nullptr, &next_fault_handler);
  struct sigaction action = next_fault_handler;
  action.sa_sigaction = OnFault;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

void Move(const Mapping& mapping) {
  const size_t size = mapping.size.count();
  VirtualMemory copy = VirtualMemory::Allocate(mapping.size);
  if (!copy) Fatal("an archive is being overwritten, and cannot be copied");
  VirtualMemory::Pretouch(copy.start(), mapping.size);
  TENON_CHECK(mprotect(mapping.start.As(), size, PROT_READ) == 0);
  std::memcpy(copy.start().As(), mapping.start.As(), size);
  TENON_CHECK(mremap(copy.Release().As(), size, size,
                     MREMAP_MAYMOVE | MREMAP_FIXED,
                     mapping.start.As()) != MAP_FAILED);
}

// Every signal is blocked.
void MoveAll() {
  std::call_once(catching_writes, CatchWrites);
  for (Mapping& mapping : mappings) {
    if (mapping.is_of_file.exchange(false)) Move(mapping);
  }
}

void OnLeaseSignal(int number, siginfo_t* cause, void* /*context*/) {
  if (cause->si_code != POLL_MSG) return TakeDefaultAction(number);
  const int saved_errno = errno;
  is_broken = true;
  MoveAll();
  errno = saved_errno;
}

bool ListenForBreaks() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  struct sigaction action = {};
  sigaction(LeaseSignal(), nullptr, &action);
  if (sigismember(&blocked, LeaseSignal()) != 0) return false;
  if (action.sa_handler != SIG_DFL) return action.sa_sigaction == OnLeaseSignal;
  action.sa_sigaction = OnLeaseSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  return sigaction(LeaseSignal(), &action, nullptr) == 0;
}

}  // namespace

// With no owner named, the signal would be lost once this thread had ended.
bool TakeLease(const File& file) {
  return ListenForBreaks() &&
         fcntl(file.descriptor(), F_SETOWN, getpid()) == 0 &&
         fcntl(file.descriptor(), F_SETSIG, LeaseSignal()) == 0 &&
         fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) == 0;
}

void MoveWhenLeaseBreaks(Address start, Bytes size) {
  const size_t index = mapping_count++;
  TENON_CHECK(index < mappings.size());
  mappings[index].start = start;
  mappings[index].size = size.AlignUp(kPageSize);
  mappings[index].is_of_file = true;
  if (!is_broken) return;
  const BlockedSignals blocked;
  MoveAll();
}

}  // namespace tenon::cds
