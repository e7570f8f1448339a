// Machine code for the calls of C that a program makes often: a stub for each
// shape of call, which is the entry of the native methods that have that shape.
//
// A stub does only the usual case. It goes to tenon_native_entry, which can
// make any call, whenever it finds anything else before it has begun. Upcalls
// have stubs in the same way.

#ifndef TENON_VM_JNI_CALL_STUBS_H_
#define TENON_VM_JNI_CALL_STUBS_H_

#include <array>
#include <atomic>
#include <compare>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "base/units.h"
#include "vm/core/metadata.h"
#include "vm/core/safepoints.h"

namespace tenon::vm::jni {

// How the `native_data` of a JNI method begins.
struct JniTarget {
  std::atomic<void*> function;
  void* receiver;  // The jclass of a static method, or null.
};

// How the plan of a downcall begins. All that have the same descriptor share a
// Method, so its stub first checks that it is this plan's too.
struct DowncallTarget {
  std::atomic<Address> entry;  // A stub, or tenon_native_entry.
};

// How the plan of an upcall begins. Its stub is entered as the C function, with
// the address of an UpcallCell in r10.
struct UpcallTarget {
  void* handle;     // A global reference to the method handle.
  Method* invoker;  // MethodHandle.invokeBasic.
};
struct UpcallCell {
  std::atomic<Address> entry;
  UpcallTarget* target;
};

struct Source {
  enum class Kind : uint8_t {
    kBits,
    kHandle,       // The slot's address, or null if it holds null.
    kHeapAddress,  // The slot has an array or null, and the next an offset.
  };
  auto operator<=>(const Source&) const = default;

  uint8_t slot = 0;
  Kind kind = Kind::kBits;
};

struct CallShape {
  struct Move {
    auto operator<=>(const Move&) const = default;

    uint16_t word;  // As in c_call.h.
    Source source;
  };
  // The stub itself fills the first two words.
  struct Jni {
    auto operator<=>(const Jni&) const = default;

    bool is_static;
    bool is_synchronized;
  };
  // The last slot has an object, with the plan's address at `plan_offset`.
  struct Downcall {
    auto operator<=>(const Downcall&) const = default;

    uint32_t plan_offset = 0;
    Source function = {};
    std::optional<Source> result_buffer = std::nullopt;
    std::optional<Source> errno_buffer = std::nullopt;
    std::array<bool, 2> is_result_vector = {};
    bool is_critical = false;
  };
  // The moves go from the words to the slots. The stub itself fills the first
  // slot, and that of the buffer through which a result of two registers comes.
  struct Upcall {
    auto operator<=>(const Upcall&) const = default;

    Address general_entry;  // It can make any upcall.
    std::optional<uint8_t> result_buffer = std::nullopt;
    std::array<bool, 2> is_result_vector = {};
  };
  auto operator<=>(const CallShape&) const = default;

  uint8_t slot_count;
  BasicType result_type;
  std::vector<Move> moves;
  std::variant<Jni, Downcall, Upcall> linkage;
};

// What such a register takes in a result buffer.
inline size_t SizeInBuffer(bool is_vector) { return is_vector ? 16 : 8; }

// It lasts as long as the process. Null if there can be none. Reaches no
// safepoint.
Address StubFor(const CallShape& shape);

// Makes `stub` the method's entry, if that is still tenon_native_entry.
void OfferEntry(Method& method, Address stub);

// Counts the calls that go the general way. A count that is lost in a race does
// no harm.
class Heat {
 public:
  // By then the calls have lost about the time that it takes to make a stub.
  static constexpr uint32_t kCallsBeforeStub = 2000;
  // A stub that has a fence keeps it. So none is made until the program has
  // ceased to need one, or should have long ago.
  static constexpr uint32_t kCallsBeforeFencedStub = 2'000'000;

  // Whether this call should get a stub for those that follow.
  bool Rise(bool may_fence) {
    const uint32_t calls = calls_.load(std::memory_order_relaxed);
    if (calls == kDone) return false;
    const bool is_hot = calls >= kCallsBeforeStub &&
                        (!may_fence || internal::alerters_fence_all ||
                         calls >= kCallsBeforeFencedStub);
    calls_.store(is_hot ? kDone : calls + 1, std::memory_order_relaxed);
    return is_hot;
  }
  void Restart() { calls_.store(0, std::memory_order_relaxed); }

 private:
  static constexpr uint32_t kDone = UINT32_MAX;

  std::atomic<uint32_t> calls_ = 0;
};

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_CALL_STUBS_H_
