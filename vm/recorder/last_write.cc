#include "vm/recorder/last_write.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "base/os_thread.h"
#include "base/units.h"

namespace tenon::vm::recorder {
namespace {

// The page that the threads have named. It stays mapped, to one thing or other.
constinit char* window = nullptr;

// It never returns, so the C library does not miss the address that it had set.
[[noreturn]] void AwaitEndOfProcess(void* address) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  syscall(SYS_set_tid_address, address);
  for (;;) pause();
}

// The page is mapped elsewhere first, as a fixed mapping that is refused may
// leave a hole.
void Show(int flags, int descriptor) {
  const size_t size = kPageSize.count();
  void* page =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  if (page == MAP_FAILED) return;
  if (window != nullptr) {
    mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, window);
    return;
  }
  window = static_cast<char*>(page);
  for (OsThread thread : {OsThread(), OsThread()}) {
    if (thread.Start("JFR Finisher", AwaitEndOfProcess,
                     window + kLastWriteOffset)) {
      thread.Detach();
    }
  }
}

}  // namespace

void PlanLastWrite(int descriptor) { Show(MAP_SHARED, descriptor); }

void CancelLastWrite() {
  if (window != nullptr) Show(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

}  // namespace tenon::vm::recorder
