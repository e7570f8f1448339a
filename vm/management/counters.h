// What the VM tells `jps` and `jstat`, under the names that they ask for. They
// show a dash for a counter that is absent.

#ifndef TENON_VM_MANAGEMENT_COUNTERS_H_
#define TENON_VM_MANAGEMENT_COUNTERS_H_

#include <vector>

#include "vm/core/thread.h"
#include "vm/management/counter_image.h"

namespace tenon::vm::management {

// The caller is running, and Java has booted.
std::vector<Counter> ConstantCounters();

class CounterSampler {
 public:
  // The same counters each time, in the same order. It is a safepoint.
  std::vector<Counter> Sample(Thread& thread);

 private:
  void AddClasses(std::vector<Counter>& counters);

  // Classes are counted again only when one of the first two has changed.
  Bytes metadata_;
  uint64_t unloaded_ = 0;
  int64_t loaded_ = 0;
};

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_COUNTERS_H_
