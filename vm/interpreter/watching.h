// How a debugger sees what the interpreter does, at no cost to a run without
// one.
//
// - A *trap* is an opcode that is put over an instruction's own, for all
// threads.
// - A *watched thread* has another dispatch table, in which some or all opcodes
//   lead to the watcher. From Level::kCalls on, it also calls every method in
//   the interpreter, whatever code that has.
// - A *watched field* is never quickened, so C++ executes its accesses.
//
// The watcher must keep the compiler away from methods with a trap or such an
// access.

#ifndef TENON_VM_INTERPRETER_WATCHING_H_
#define TENON_VM_INTERPRETER_WATCHING_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "vm/core/frame.h"
#include "vm/core/handle.h"
#include "vm/core/method_code.h"
#include "vm/core/thread.h"
#include "vm/core/watch_protocol.h"

namespace tenon::vm::watching {

// At which instructions a thread turns to the watcher.
enum class Level : uint8_t {
  kNone,
  kReturns,  // Of the frames that happen to be interpreted.
  kCalls,    // Every method's first, and every return.
  kInstructions,
};

// Each function is called on the thread, about its top frame. Unless it says
// otherwise it may run Java, and leaves the pending exception as it was.
class Watcher {
 public:
  // A result makes the frame release its locks and return that instead. So does
  // an exception make it throw.
  virtual std::optional<Slot> BeforeInstruction(Thread& thread,
                                                Reason reason) = 0;
  // If the invocation that has just returned is to be made again: its bci, with
  // its arguments in Thread::arguments. Reaches no safepoint.
  virtual std::optional<uint32_t> TakeCallToRepeat(Thread& thread) = 0;
  // Whether a frame at Level::kReturns may move to compiled code. Reaches no
  // safepoint.
  virtual bool MayCompileFrame(Thread& thread) = 0;

  virtual void OnNativeEntry(Thread& thread) = 0;
  // Returns the result again, as an object may have moved.
  virtual Slot OnNativeExit(Thread& thread, Slot result) = 0;

  // For any thread. Reaches no safepoint.
  virtual bool IsWatched(const Field& field) = 0;
  // `object` is null for a static field, and `stored` for a load.
  virtual void OnFieldAccess(Thread& thread, const Field& field, Handle object,
                             const Slot* stored) = 0;

  // These are for a watched thread, and for all while `sees_exceptions` is set.
  // The pending exception has reached its first Java frame. It may be replaced.
  virtual void OnThrow(Thread& thread) = 0;
  virtual void OnCatch(Thread& thread, uint32_t handler_bci) = 0;
  // An interpreted frame has no handler for it.
  virtual void OnUnwound(Thread& thread) = 0;
  // Whether BeforeInstruction will return from the frame, so that the exception
  // is void. Reaches no safepoint.
  virtual bool WillReturnEarly(Thread& thread) = 0;

  std::atomic<bool> sees_exceptions = false;

 protected:
  ~Watcher() = default;
};

// It is set once, before anything below is used.
inline constinit std::atomic<Watcher*> watcher = nullptr;

// The thread is the current one, or is stopped or on an errand.
void SetLevel(Thread& thread, Level level);

inline bool HasTrap(const MethodCode& code, uint32_t bci) {
  return code.bytes[bci] == static_cast<uint8_t>(kTrap);
}

// The world is stopped for these two.
void PlantTrap(MethodCode& code, uint32_t bci);
// Takes any trap away, and has the instruction linked again.
void ResetInstruction(MethodCode& code, uint32_t bci);

// Whether the thread was stepping when it began to link an instruction. A user
// does not want to step through the Java that this runs.
bool IsLinkingForStep();

class LinkingScope {
 public:
  explicit LinkingScope(const Thread& thread)
      : counts_(thread.watch == Thread::Watch::kEverything && Begin(thread)) {}
  LinkingScope(const LinkingScope&) = delete;
  LinkingScope& operator=(const LinkingScope&) = delete;
  ~LinkingScope() {
    if (counts_) End();
  }

 private:
  static bool Begin(const Thread& thread);
  static void End();

  const bool counts_;
};

inline bool IsWatched(const Field& field) {
  Watcher* present = watcher.load(std::memory_order_acquire);
  return present != nullptr && present->IsWatched(field);
}

inline bool MayCompileFrame(Thread& thread) {
  return thread.watch == Thread::Watch::kNone ||
         (thread.watch == Thread::Watch::kReturns &&
          watcher.load()->MayCompileFrame(thread));
}

// As in runtime.h.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" {

// `opcode` is the one to execute, if the instruction has just been linked.
Step tenon_watch(Thread& thread, Reason reason, uint32_t opcode);
Slot tenon_call_watched_native(Thread& thread, Method* method, Slot* arguments);

// The handler of every instruction that is watched.
extern const uint8_t tenon_watch_instruction[];

}  // extern "C"
#pragma clang diagnostic pop

}  // namespace tenon::vm::watching

#endif  // TENON_VM_INTERPRETER_WATCHING_H_
