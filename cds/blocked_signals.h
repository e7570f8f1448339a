#ifndef TENON_CDS_BLOCKED_SIGNALS_H_
#define TENON_CDS_BLOCKED_SIGNALS_H_

#include <csignal>

namespace tenon::cds {

// While it lives, no handler runs on this thread.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_;
};

}  // namespace tenon::cds

#endif  // TENON_CDS_BLOCKED_SIGNALS_H_
