#include "vm/recorder/record.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "base/mutex.h"
#include "vm/recorder/encoder.h"
#include "vm/recorder/store.h"
#include "vm/settings/messages.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::recorder {
namespace {

constinit Mutex excluded_mutex;
[[clang::no_destroy]] constinit std::vector<int64_t> excluded
    TENON_GUARDED_BY(excluded_mutex);
constinit std::atomic<bool> is_any_excluded = false;

struct FieldWriter {
  void operator()(int64_t number) { event.Number(number); }
  void operator()(float number) {
    event.Fixed(std::bit_cast<uint32_t>(number), sizeof(number));
  }
  void operator()(double number) {
    event.Fixed(std::bit_cast<uint64_t>(number), sizeof(number));
  }
  void operator()(std::string_view text) {
    if (pool == 0) {
      event.Text(text);
    } else {
      event.Number(constants.OfWord(pool, text));
    }
  }
  void operator()(Ref thread) { event.Number(constants.OfThread(thread)); }
  void operator()(const Class* klass) {
    event.Number(constants.OfClass(klass));
  }
  void operator()(const Method* method) {
    event.Number(constants.OfMethod(method));
  }
  void operator()(const Loader* loader) {
    event.Number(constants.OfLoader(loader));
  }
  void operator()(const Trace* trace) {
    event.Number(constants.OfTrace(*trace));
  }
  void operator()(DeadClass dead) {
    event.Number(constants.OfDeadClass(dead.klass));
  }
  void operator()(LoaderOfDeadClass dead) {
    event.Number(constants.OfLoaderIfKnown(dead.klass.loader));
  }

  Encoder& event;
  Constants& constants;
  int64_t pool;
};

}  // namespace

void Record(Kind kind, const Occasion& occasion,
            std::initializer_list<Value> values) {
  Settings& settings = SettingsOf(kind);
  if (!settings.is_enabled || !Store::is_recording) return;
  const Type& type = *settings.type;
  const int64_t end = occasion.end != 0 ? occasion.end : MonotonicNanoseconds();
  const int64_t start = occasion.start != 0 ? occasion.start : end;
  if (type.has_duration && end - start < settings.threshold) return;
  if (values.size() != type.pools.size()) {
    settings.is_enabled = false;
    Print(stderr,
          "Tenon warning: %s is not recorded, as this JDK's has other fields\n",
          NameOf(kind));
    return;
  }
  Thread* thread = occasion.thread;
  const Ref java_thread = occasion.java_thread || thread == nullptr
                              ? occasion.java_thread
                              : thread->current;
  if (IsExcluded(java_thread)) return;
  const Trace trace =
      type.has_trace && settings.wants_trace && thread != nullptr
          ? TraceOf(*thread)
          : Trace();

  Encoder event;
  event.Number(type.id).Number(TicksAt(start));
  if (type.has_duration) event.Number(end - start);
  const Store::Access store;
  Constants& constants = store->constants();
  if (type.has_thread) event.Number(constants.OfThread(java_thread));
  if (type.has_trace) {
    event.Number(occasion.trace_key != 0 ? occasion.trace_key
                                         : constants.OfTrace(trace));
  }
  for (size_t i = 0; const Value& value : values) {
    std::visit(FieldWriter{event, constants, type.pools[i++]}, value.held);
  }
  store->Add(event.AsEvent());
}

void SetExcluded(Ref java_thread, bool is_excluded) {
  if (!java_thread) return;
  const MutexLock lock(excluded_mutex);
  std::erase(excluded, IdOfThread(java_thread));
  if (is_excluded) excluded.push_back(IdOfThread(java_thread));
  is_any_excluded = !excluded.empty();
}

bool IsExcluded(Ref java_thread) {
  if (!is_any_excluded || !java_thread) return false;
  const MutexLock lock(excluded_mutex);
  return std::ranges::count(excluded, IdOfThread(java_thread)) != 0;
}

}  // namespace tenon::vm::recorder
