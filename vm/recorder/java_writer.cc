#include "vm/recorder/java_writer.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "vm/jni/references.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/recorder/output.h"
#include "vm/recorder/record.h"
#include "vm/recorder/store.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::recorder {
namespace {

constexpr char kWriter[] = "jdk/jfr/internal/event/EventWriter";
constinit KnownClass writer_class(kWriter);
constinit KnownField<int64_t> writer_thread(kWriter, "threadID");
constinit KnownField<int64_t> start_position(kWriter, "startPosition");
constinit KnownField<int64_t> current_position(kWriter, "currentPosition");
constinit KnownField<int64_t> max_position(kWriter, "maxPosition");
constinit KnownField<bool> is_valid(kWriter, "valid");
constinit KnownField<bool> pins_thread(kWriter, "pinVirtualThread");
constinit KnownField<bool> is_excluded(kWriter, "excluded");

constexpr size_t kUsualSize = KiB(1).count();
constexpr size_t kLargestKept = KiB(64).count();
constexpr size_t kLargestEvent = MiB(256).count();

struct Writer {
  int64_t start() const {
    return static_cast<int64_t>(Address(buffer.data()).value());
  }
  void Point(size_t used) const {
    const Ref java = jni::Resolve(object);
    start_position.Set(java, start());
    current_position.Set(java, start() + static_cast<int64_t>(used));
    max_position.Set(java, start() + static_cast<int64_t>(buffer.size()));
  }

  jobject object;
  std::string buffer = std::string(kUsualSize, '\0');
  uint32_t epoch = 0;  // In which the attempt began.
  int64_t thread_id = 0;
  // Another event may begin and end within one, which has to start again then.
  bool is_open = false;
};
constinit thread_local Writer* own = nullptr;

}  // namespace

Ref GetEventWriter(Thread& thread) {
  if (own == nullptr) return nullptr;
  const int64_t id = IdOfThread(thread.current);
  // Java writes the thread's key without asking.
  if (own->epoch != Store::epoch || own->thread_id != id) {
    const Store::Access store;
    store->constants().OfThread(thread.current);
    own->epoch = Store::epoch;
    own->thread_id = id;
  }
  own->is_open = true;
  own->Point(0);
  const Ref java = jni::Resolve(own->object);
  writer_thread.Set(java, id);
  is_valid.Set(java, true);
  pins_thread.Set(java, thread.current != thread.carrier);
  is_excluded.Set(java, IsExcluded(thread.current));
  return java;
}

Ref NewEventWriter(Thread& thread) {
  Class* klass = writer_class.Initialize(thread);
  const Ref java = klass != nullptr ? NewInstance(thread, klass) : nullptr;
  if (!java) return nullptr;
  if (own == nullptr) {
    own =
        new Writer{jni::NewGlobalReference(java, jni::ReferenceKind::kGlobal)};
  }
  return GetEventWriter(thread);
}

void GrowEventBuffer(Thread& /*thread*/, Ref writer, int32_t used,
                     int32_t wanted) {
  const size_t size = static_cast<size_t>(used) + wanted;
  if (own == nullptr || jni::Resolve(own->object) != writer || used < 0 ||
      wanted < 0 || size > kLargestEvent) {
    is_valid.Set(writer, false);
    return;
  }
  own->buffer.resize(std::max(size, 2 * own->buffer.size()));
  own->Point(used);
}

int64_t CommitEvent(Thread& thread, int64_t end) {
  if (own == nullptr) return 0;
  const auto size = static_cast<size_t>(end - own->start());
  if (size > own->buffer.size()) return 0;
  {
    const Store::Access store;
    if (!std::exchange(own->is_open, false) || own->epoch != Store::epoch) {
      return own->start();
    }
    if (Store::is_recording) store->Add({own->buffer.data(), size});
  }
  if (own->buffer.size() > kLargestKept) {
    std::string(kUsualSize, '\0').swap(own->buffer);
  }
  own->Point(0);
  RelieveStore(thread);
  return 0;
}

void FreeEventWriter(Thread& /*thread*/) {
  if (own == nullptr) return;
  max_position.Set(jni::Resolve(own->object), 0);
  jni::DeleteGlobalReference(own->object);
  delete std::exchange(own, nullptr);
}

}  // namespace tenon::vm::recorder
