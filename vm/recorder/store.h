// The events and constants that have yet to be written to a file.

#ifndef TENON_VM_RECORDER_STORE_H_
#define TENON_VM_RECORDER_STORE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "base/mutex.h"
#include "base/units.h"
#include "vm/recorder/constants.h"

namespace tenon::vm::recorder {

// A recording's times are nanoseconds since the VM began, and never 0.
int64_t TicksAt(int64_t monotonic_nanoseconds);
inline int64_t Ticks() { return TicksAt(MonotonicNanoseconds()); }

struct Batch {
  std::string constants;           // See Constants::Take.
  std::deque<std::string> events;  // Whole ones, in pieces.
};

// There is one, behind one lock, whose holder reaches no safepoint. An event
// must be added in the same *epoch* in which it got the keys of its constants.
class Store {
 public:
  // Has the lock while it lives. The schema is loaded.
  class Access {
   public:
    Access() TENON_NO_LOCK_ANALYSIS;
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() TENON_NO_LOCK_ANALYSIS { mutex_.Unlock(); }

    Store* operator->() const { return instance_; }
  };

  // These need no lock.
  static inline constinit std::atomic<bool> is_recording = false;
  static inline constinit std::atomic<uint32_t> epoch = 1;
  // Past this, the oldest events are dropped, or else a write is due.
  static inline constinit std::atomic<size_t> capacity = MiB(10).count();
  static inline constinit std::atomic<bool> is_write_due = false;

  Constants& constants() { return *constants_; }
  void Add(std::string_view event);
  Batch Take();

  // Forgets everything. The caller is running.
  void BeginEpoch();
  // Constants are not dropped with their events. So a recording in memory has
  // to begin again if they alone fill it.
  bool IsClogged() const {
    return !has_file && constants_->untaken_size() > capacity;
  }

  bool has_file = false;

 private:
  static inline constinit Mutex mutex_;
  static inline constinit Store* instance_ = nullptr;

  std::unique_ptr<Constants> constants_ = std::make_unique<Constants>();
  std::deque<std::string> events_;
  size_t size_ = 0;
};

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_STORE_H_
