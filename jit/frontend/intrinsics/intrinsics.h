// Methods of the class library that the compiler knows better than their
// bytecode, or that have none.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_
#define TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_

#include <optional>
#include <string_view>

#include "jit/frontend/activation.h"
#include "jit/frontend/builder.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/runtime.h"

namespace tenon::jit {

class Intrinsics {
 public:
  // The call's value (null if it is void), or nothing if the call is still to
  // be made.
  using Result = std::optional<Node*>;

  static bool Exists(const MethodFacts& facts) {
    return Find(facts) != nullptr || FindRoutine(facts) != nullptr;
  }
  static Result Expand(Activation& caller, MethodHandle callee,
                       const MethodFacts& facts, Arguments arguments);

 private:
  struct Definition {
    std::string_view holder;
    std::string_view name;  // Empty for all of the class's.
    Result (Intrinsics::*expand)();
  };

  // A method that a leaf does the work of.
  struct Routine;

  Intrinsics(Activation& caller, MethodHandle callee, const MethodFacts& facts,
             Arguments arguments);

  static const Definition* Find(const MethodFacts& facts);

  static const Routine* FindRoutine(const MethodFacts& facts);

  // An intrinsic may leave rare cases to the interpreter, until one turns up.
  bool MayGuard() { return !caller_.Profile().HasTrapped(Trap::kIntrinsic); }
  void Guard(const Test& test) { caller_.Guard(test, Trap::kIntrinsic); }
  Node* CallRealMethod() {
    return caller_.InvokeWithoutInlining(callee_, facts_, arguments_);
  }
  // `value` if the test holds, and otherwise what the real method gives.
  Node* OrRealMethod(const Test& done, Node* value);
  Type ResultType() const;
  ClassHandle ConstantClass(const Node* mirror);
  Node* ClassMirroredBy(Node* mirror);

  template <Op kOp>
  Result Operation();
  template <Rounding kRounding>
  Result Round();
  template <Condition kFirstWins>
  Result MinOrMax();
  template <FenceKind kKind>
  Result Fence();
  Result Abs();
  Result Fma();
  template <Entry kEntry>
  Result Leaf();
  Result MultiplyExactly();
  Result Power();
  Result CallerClass();
  Result RotateRight();
  Result CheckIndex();
  Result ProfileBoolean();
  Result IsCompileConstant();
  Result ObjectConstructor();
  Result GetClass();
  Result HashCode();
  Result IsInstance();
  Result Box();
  Result IsAssignableFrom();
  Result LengthOfArray();
  Result CloneArray();
  Result NewArray();
  Result AllocateInstance();
  Result CopyArray();
  bool CopyPrimitives();
  Result CurrentThread();
  Result SetCurrentThread();
  Result AccessScopedValueCache();
  Result Nothing();
  Result RefersTo();
  Result KeepAlive();
  Result AccessChar();
  // In unsafe.cc.
  Result AccessUnsafely();
  bool MayBeReferent(const Access& access);
  bool IsBulkData(const Access& access);
  static FrameState* StateForHandlers(Activation& activation, Resume resume);
  // In routines.cc.
  Result CallRoutine(const Routine& routine);

  Activation& caller_;
  Builder& builder_;
  Graph& graph_;
  Runtime& runtime_;
  const MethodHandle callee_;
  const MethodFacts& facts_;
  const Arguments arguments_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_
