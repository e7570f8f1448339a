// A runtime with no heap and no interpreter, for the classes of Cases.java and
// of the JDK. It resolves everything by name, as it is asked. A handle is a
// position in a list.

#ifndef TENON_JIT_TESTING_FAKE_RUNTIME_H_
#define TENON_JIT_TESTING_FAKE_RUNTIME_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "jit/ir/text.h"
#include "jit/runtime.h"
#include "jit/testing/fake_layout.h"

namespace tenon::jit {

class FakeRuntime final : public Runtime, public Names {
 public:
  FakeRuntime();

  // Names are short: "Square", "Shape[]", "Polygon.area".
  ClassHandle ClassNamed(std::string_view name);
  MethodHandle MethodNamed(std::string_view name);
  std::string NameOf(ClassHandle handle) override;
  std::string NameOf(MethodHandle handle) override;
  // Turns each `class#Name` into what `ParseGraph` reads.
  std::string WithHandles(std::string_view text);
  size_t class_count() const { return classes_.size(); }

  // One profile serves every instruction, so that no case names a bci.
  InstructionProfile profile;
  ReceiverProfile receivers;
  MethodHandle probed_method = MethodHandle::kNone;
  ContextProfile context_profile;  // Of that method.
  std::set<MethodHandle> never_run;
  std::set<MethodHandle> forms;  // Annotated as a method handle's are.
  std::set<ClassHandle> unresolved;
  std::set<ClassHandle> initializing;

  InstructionProfile ProfileAt(MethodHandle, uint32_t) override {
    return profile;
  }
  ReceiverProfile OperandsAt(MethodHandle, uint32_t) override {
    return receivers;
  }
  const ContextProfile* ContextProfileOf(MethodHandle method) override {
    return method == probed_method ? &context_profile : nullptr;
  }
  // A class's index is its handle.
  ReceiverProfile ClassesIn(const ClassCounts& counts) override;
  uint32_t CaseCount(MethodHandle, uint32_t, int) override { return 1; }

  const Layout& layout() const override { return kFakeLayout; }
  bool IsSubtype(ClassHandle klass, ClassHandle supertype) override;
  ClassFacts Describe(ClassHandle klass) override;
  ClassHandle PrimitiveArrayClass(Cell element) override;
  ClassHandle ArrayClassOf(ClassHandle component) override;
  ClassHandle DeclaredClass(ClassHandle, std::string_view descriptor) override;
  MethodFacts Describe(MethodHandle method) override;
  std::optional<FieldFacts> FieldAt(MethodHandle method, uint32_t bci) override;
  std::optional<CallFacts> CallAt(MethodHandle method, uint32_t bci) override;
  ClassHandle ClassAt(MethodHandle method, uint16_t index) override;
  MethodHandle Select(const CallFacts& call, ClassHandle receiver) override;
  MethodHandle SelectUnique(const CallFacts& call, ClassHandle bound) override;

  // The only objects are mirrors.
  ObjectHandle MirrorOf(ClassHandle klass) override {
    return ObjectHandle{static_cast<uintptr_t>(klass)};
  }
  ClassHandle ClassMirroredBy(ObjectHandle object) override {
    return ClassHandle{static_cast<uintptr_t>(object)};
  }
  ClassHandle ClassOf(ObjectHandle) override { return Load("java/lang/Class"); }

  // These are always unknown.
  std::optional<int32_t> FieldOffset(ClassHandle, std::string_view,
                                     std::string_view) override {
    return {};
  }
  InstanceFacts DescribeInstance(ClassHandle) override { return {}; }
  std::optional<Value> ConstantAt(MethodHandle, uint16_t) override {
    return {};
  }
  std::optional<CallFacts> Link(MethodHandle, ObjectHandle) override {
    return {};
  }
  std::optional<Value> ReadField(MethodHandle, uint32_t, const FieldFacts&,
                                 ObjectHandle) override {
    return {};
  }
  std::optional<Value> ReadArray(ObjectHandle, int64_t, Cell) override {
    return {};
  }

 private:
  struct Class {
    std::string name;
    const classfile::ClassFile* file = nullptr;  // Null for an array.
    ClassHandle super = ClassHandle::kNone;
    ClassHandle component = ClassHandle::kNone;  // Unless it is primitive.
  };
  struct Method {
    ClassHandle holder;
    const classfile::MethodInfo* info;
  };

  const Class& Of(ClassHandle klass) const {
    return classes_.at(static_cast<size_t>(klass) - 1);
  }
  Method Of(MethodHandle method) const {
    return methods_.at(static_cast<size_t>(method) - 1);
  }
  // By the name in a class file.
  ClassHandle Load(std::string_view name);
  // In the class or a superclass.
  MethodHandle Find(ClassHandle klass, std::string_view name,
                    std::string_view descriptor);

  Arena arena_;
  std::deque<Class> classes_;
  std::vector<Method> methods_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_TESTING_FAKE_RUNTIME_H_
