// What happens in the VM that higher layers want to know of. A package posts an
// event without knowing who listens. boot/wiring.cc adds the listeners that
// every run has; a feature that few runs use adds its own when it is turned on.

#ifndef TENON_VM_CORE_EVENTS_H_
#define TENON_VM_CORE_EVENTS_H_

#include <array>
#include <atomic>
#include <cstddef>

#include "base/check.h"
#include "vm/core/metadata.h"
#include "vm/memory/statistics.h"

namespace tenon::vm {

// A listener stays for good, so posting takes no lock, and is safe in a signal
// handler or a pause. Listeners are called in the order in which they came.
template <typename... Arguments>
class Event {
 public:
  using Listener = void (*)(Arguments...);
  static constexpr size_t kMostListeners = 4;

  void Listen(Listener listener) {
    for (std::atomic<Listener>& place : listeners_) {
      Listener free = nullptr;
      if (place.compare_exchange_strong(free, listener)) return;
    }
    Fatal("an event has more than %zu listeners", kMostListeners);
  }

  void Post(Arguments... arguments) const {
    for (const std::atomic<Listener>& place : listeners_) {
      const Listener listener = place.load(std::memory_order_acquire);
      if (listener == nullptr) return;
      listener(arguments...);
    }
  }

 private:
  std::array<std::atomic<Listener>, kMostListeners> listeners_ = {};
};

// A listener that is given a Thread is called on it, may reach a safepoint, and
// leaves no exception. Any other reaches none.
struct Events {
  // Its loader has it now. A class that an archive holds is not defined again.
  Event<Class*> class_defined;
  // It has been unloaded, and its memory is about to go.
  Event<const Class&> class_freed;
  // Classes have reached -XX:MaxMetaspaceSize: free what can be freed.
  Event<Thread&> metadata_is_short;
  // An OutOfMemoryError with this message is about to be thrown.
  Event<Thread&, const char*> out_of_memory;

  // With the index of the collector's activity. Listeners keep off the heap.
  Event<size_t, const memory::Collection&> collection_ended;
  // The collector has cleared references, which Java has yet to handle.
  Event<> references_pending;

  // SIGQUIT, on the thread that dispatches signals.
  Event<Thread&> quit_signalled;
  // The world is stopped for good.
  Event<> exiting;
  // In a signal handler, after the report.
  Event<> crashing;
};
constinit inline Events events;

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_EVENTS_H_
