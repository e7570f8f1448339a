// What records the events that the rest of the VM posts. Each is called once,
// when Java first makes its recorder.

#ifndef TENON_VM_RECORDER_LISTENERS_H_
#define TENON_VM_RECORDER_LISTENERS_H_

namespace tenon::vm::recorder {

// Their starts and ends, locks, waits, parks and pinning.
void ListenToThreads();
void ListenToCollections();
// The loading of classes, compilation and deoptimisation.
void ListenToCode();

// As tools know the collector's two kinds of work.
struct CollectorNames {
  const char* young;
  const char* old;
  const char* full;
};
CollectorNames NamesOfCollector();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_LISTENERS_H_
