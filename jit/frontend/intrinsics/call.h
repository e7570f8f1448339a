// A call that an intrinsic may replace, and what it can do in the caller.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_CALL_H_
#define TENON_JIT_FRONTEND_INTRINSICS_CALL_H_

#include <cstdint>
#include <optional>
#include <span>

#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {

// The call's value (null if it is void), or nothing if the call is still to be
// made.
using Result = std::optional<Node*>;

class Call {
 public:
  // An intrinsic may leave rare cases to the interpreter, until one turns up.
  virtual bool MayGuard() = 0;
  virtual void Guard(const Test& test) = 0;
  virtual Node* CallRealMethod() = 0;
  // For the method that fills in a stack trace. The call goes if nothing turns
  // out to use the exception.
  virtual void CallUnlessUnread() = 0;
  // Nothing if the budget does not allow it.
  virtual Result InlineRealMethod() = 0;
  // `value` if the test holds, and otherwise what the real method gives.
  Node* OrRealMethod(const Test& done, Node* value);
  // The same for a test that is expected to fail now and then.
  Node* OrElseRealMethod(const Test& done, Node* value);

  virtual Node* NewInstance(ClassHandle initialized) = 0;
  virtual Node* NewArray(ClassHandle array_class, Node* length) = 0;

  // `object`, which is not null, with its exact class if that can be guessed.
  virtual Node* BetOnExactClass(Node* object) = 0;

  // An intrinsic may number the ways in which a call can go, from 0 to 3, and
  // have probes count them. A share is unknown until they have.
  virtual void CountOutcome(uint32_t outcome) = 0;
  virtual std::optional<float> ShareOfOutcome(uint32_t outcome) = 0;

  virtual FrameState* StateBefore() = 0;
  // A state that can only be thrown from. Unlike a whole one it keeps hardly
  // any value alive, so it costs the code next to nothing.
  virtual FrameState* StateForHandlers() = 0;

  // The calling method is at depth 0. Null beyond the compiled method.
  virtual const MethodFacts* CallerAt(int depth) = 0;

  Type ResultType() const;

  Builder& builder;
  Graph& graph;
  Runtime& runtime;
  const Request& request;
  const Capabilities machine;
  const MethodFacts& callee;
  const std::span<Node*> arguments;
  // The offset of the field that the intrinsic's row names.
  int32_t field_offset = 0;

 protected:
  Call(Builder& builder, const Request& request, Capabilities machine,
       const MethodFacts& callee, std::span<Node*> arguments)
      : builder(builder),
        graph(builder.graph()),
        runtime(builder.runtime()),
        request(request),
        machine(machine),
        callee(callee),
        arguments(arguments) {}
  ~Call() = default;
};

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_CALL_H_
