// The VM as one compilation sees it.

#ifndef TENON_VM_COMPILATION_VIEW_RUNTIME_VIEW_H_
#define TENON_VM_COMPILATION_VIEW_RUNTIME_VIEW_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jit/ir/text.h"
#include "jit/runtime.h"
#include "vm/core/class_group.h"
#include "vm/core/class_table.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"
#include "vm/core/symbols.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler {

// Makes a safe thread running for a while. A running one is left as it is.
class RunningScope {
 public:
  explicit RunningScope(Thread& thread)
      : thread_(thread), was_safe_(thread.state == Thread::State::kSafe) {
    if (was_safe_) thread_.BecomeRunning();
  }
  RunningScope(const RunningScope&) = delete;
  RunningScope& operator=(const RunningScope&) = delete;
  ~RunningScope() {
    if (was_safe_) thread_.BecomeSafe();
  }

 private:
  Thread& thread_;
  bool was_safe_;
};

// The compiler's own thread is safe, so that it never delays a collection, and
// runs only for the moment that it looks at an object. A Java thread that
// compiles for itself stays running, and reaches no safepoint.
class RuntimeView final : public jit::Runtime, public jit::Names {
 public:
  // Brings a method's profile up to date. The thread is running.
  using ProfileSource = void (*)(MethodCode&);

  // Without a source, it tells of no receivers.
  RuntimeView(Thread& thread, ProfileSource profiles)
      : thread_(thread), profiles_(profiles) {}

  // The thread must be running.
  Ref ObjectOf(jit::ObjectHandle handle) const;

  // Keeps a live class loaded, with all that it has resolved. Each class that
  // is found through an object or a profile must come through here.
  Class* Hold(Class* klass);
  std::vector<const ClassGroup*> HeldGroups() const;
  // The classes of the methods that it has described.
  const std::vector<const Class*>& sources() const { return sources_; }

  const jit::Layout& layout() const override;
  jit::ClassFacts Describe(jit::ClassHandle handle) override;
  bool IsSubtype(jit::ClassHandle klass, jit::ClassHandle supertype) override;
  jit::ClassHandle PrimitiveArrayClass(jit::Cell element) override;
  jit::ClassHandle ArrayClassOf(jit::ClassHandle component) override;
  jit::ClassHandle DeclaredClass(jit::ClassHandle holder,
                                 std::string_view descriptor) override;
  std::optional<int32_t> FieldOffset(jit::ClassHandle holder,
                                     std::string_view name,
                                     std::string_view descriptor) override;
  jit::InstanceFacts DescribeInstance(jit::ClassHandle handle) override;
  jit::MethodFacts Describe(jit::MethodHandle handle) override;
  std::optional<jit::FieldFacts> FieldAt(jit::MethodHandle handle,
                                         uint32_t bci) override;
  std::optional<jit::CallFacts> CallAt(jit::MethodHandle method,
                                       uint32_t bci) override;
  jit::ClassHandle ClassAt(jit::MethodHandle method, uint16_t index) override;
  std::optional<jit::Value> ConstantAt(jit::MethodHandle method,
                                       uint16_t index) override;
  jit::InstructionProfile ProfileAt(jit::MethodHandle handle,
                                    uint32_t bci) override;
  jit::ReceiverProfile OperandsAt(jit::MethodHandle handle,
                                  uint32_t bci) override;
  uint32_t CaseCount(jit::MethodHandle handle, uint32_t bci,
                     int index) override;
  const jit::ContextProfile* ContextProfileOf(
      jit::MethodHandle handle) override;
  jit::ReceiverProfile ClassesIn(const jit::ClassCounts& counts) override;
  jit::MethodHandle Select(const jit::CallFacts& call,
                           jit::ClassHandle receiver) override;
  jit::MethodHandle SelectUnique(const jit::CallFacts& call,
                                 jit::ClassHandle bound) override;
  std::optional<jit::CallFacts> Link(jit::MethodHandle linker,
                                     jit::ObjectHandle object) override;
  jit::ClassHandle ClassOf(jit::ObjectHandle object) override;
  jit::ObjectHandle MirrorOf(jit::ClassHandle klass) override;
  jit::ClassHandle ClassMirroredBy(jit::ObjectHandle object) override;
  std::optional<jit::Value> ReadField(jit::MethodHandle method, uint32_t bci,
                                      const jit::FieldFacts& field,
                                      jit::ObjectHandle object) override;
  std::optional<jit::Value> ReadArray(jit::ObjectHandle array, int64_t offset,
                                      jit::Cell cell) override {
    return Read(array, offset, cell);
  }
  // Nothing if the object is an array that ends before `offset`.
  std::optional<jit::Value> Read(jit::ObjectHandle handle, int64_t offset,
                                 jit::Cell cell);

  std::string NameOf(jit::ClassHandle handle) override;
  std::string NameOf(jit::MethodHandle handle) override;

 private:
  jit::ObjectHandle HandleOf(Ref object);
  jit::Value ValueOf(Slot slot, BasicType type);
  jit::ReceiverProfile ReceiversAt(Site& site);
  // Null if no object can have that index now. The thread is running.
  Class* ClassFromProfile(uint32_t index);

  Thread& thread_;
  const ProfileSource profiles_;
  // By handle, less one. They are roots of the thread, so it must be running
  // when the view is destroyed.
  std::deque<Local> objects_;
  std::vector<GroupPin> pins_;
  std::vector<const Class*> sources_;
  std::unordered_map<jit::MethodHandle,
                     std::shared_ptr<const jit::ContextProfile>>
      context_profiles_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_VIEW_RUNTIME_VIEW_H_
