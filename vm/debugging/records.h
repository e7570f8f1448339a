// What agents have asked of each Java thread, platform or virtual. A thread has
// a record only while there is something in it.

#ifndef TENON_VM_DEBUGGING_RECORDS_H_
#define TENON_VM_DEBUGGING_RECORDS_H_

#include <jvmti.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "vm/agents/environment.h"
#include "vm/core/thread.h"
#include "vm/jni/references.h"

namespace tenon::vm::debugging {

using agents::Environment;

// A value of any type that outlives safepoints. Only a running thread may make,
// read or destroy one.
class HeldValue {
 public:
  HeldValue() = default;
  HeldValue(BasicType type, Slot value)
      : bits_(type == BasicType::kReference ? Slot() : value),
        object_(type == BasicType::kReference
                    ? jni::NewGlobalReference(value.As<Ref>(),
                                              jni::ReferenceKind::kGlobal)
                    : nullptr) {}
  explicit HeldValue(Ref object)
      : HeldValue(BasicType::kReference, Slot::Of(object)) {}
  HeldValue(HeldValue&& other) noexcept { *this = std::move(other); }
  HeldValue& operator=(HeldValue&& other) noexcept {
    std::swap(bits_, other.bits_);
    std::swap(object_, other.object_);
    return *this;
  }
  ~HeldValue() { jni::DeleteGlobalReference(object_); }

  Ref object() const { return jni::Resolve(object_); }
  Slot Get() const { return object_ != nullptr ? Slot::Of(object()) : bits_; }

 private:
  Slot bits_;
  jobject object_ = nullptr;
};

// An activation's place, counted from the oldest, which has 1. It stays the
// same when a frame is deoptimised, frozen or thawed.
using Height = uint32_t;

// A Java thread. One that has no java.lang.Thread yet has a negative number.
struct ThreadKey {
  static ThreadKey Of(Ref java_thread);
  // The virtual thread that is mounted, or else the platform thread.
  static ThreadKey RunningOn(const Thread& thread);
  static ThreadKey OfCarrier(const Thread& thread);

  int64_t id;
  bool is_virtual;
};

struct Record {
  // One environment's part.
  struct Use {
    const void* storage = nullptr;
    uint64_t events = 0;
    std::set<Height> frame_pops;
  };

  struct EarlyReturn {
    Height height;
    HeldValue result;
    // If the frame is being dropped: the caller's invocation.
    std::optional<uint32_t> call_to_repeat;
  };

  struct Call {
    uint32_t bci;
    std::vector<HeldValue> arguments;  // By slot.
  };

  // What has been done to a compiled frame.
  struct Changes {
    HeldValue objects;  // See compiler::FrameChanges.
    std::map<std::pair<int, uint32_t>, HeldValue> writes;  // By depth and slot.
  };

  bool is_virtual = false;
  // For a virtual thread, nothing means: as all others.
  std::optional<bool> is_suspended;
  std::map<const Environment*, Use> uses;
  std::optional<EarlyReturn> early_return;
  std::optional<Call> call_to_repeat;
  std::optional<HeldValue> exception_to_throw;
  // By the height of the frame's innermost activation.
  std::map<Height, Changes> changes;
};

// Guards all records. Its holder reaches no safepoint.
extern Mutex records_mutex;

// Null if there is none.
const Record* FindRecord(ThreadKey key) TENON_REQUIRES(records_mutex);

// The caller of these three is running. The first calls `read` only if there is
// a record.
void ReadRecord(ThreadKey key, FunctionRef<void(const Record&)> read);
void EditRecord(ThreadKey key, FunctionRef<void(Record&)> edit);
void EditAllRecords(FunctionRef<void(int64_t id, Record&)> edit)
    TENON_REQUIRES(records_mutex);
void DropRecord(ThreadKey key);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_RECORDS_H_
