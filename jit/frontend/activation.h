// Translates one activation of a method, by interpreting its bytecode over IR
// values. An inlined call is another activation, which runs to its end while
// its caller stands still at the invocation.

#ifndef TENON_JIT_FRONTEND_ACTIVATION_H_
#define TENON_JIT_FRONTEND_ACTIVATION_H_

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "classfile/bytecodes.h"
#include "jit/builder/builder.h"
#include "jit/frontend/flow.h"
#include "jit/frontend/frontend.h"
#include "jit/frontend/profile.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

// The interpreter frames of a deoptimised frame must fit in the stack's slack.
inline constexpr uint32_t kMaxInterpreterSlots = 2000;

// What all the activations of one compilation share.
struct Translation {
  const Flow& FlowOf(MethodHandle method, const Profile& profile,
                     const classfile::Code& code, uint32_t entry_bci);

  const Request& request;
  const Capabilities machine;
  Builder builder;
  // Calls are inlined as if they were so many times rarer than they are.
  const float thrift;
  // The greatest `hottest_left` of the earlier attempts.
  const float hottest_left_before;
  const bool is_generous =
      request.may_exceed_budget &&
      (request.probes != nullptr ||
       builder.runtime().ContextProfileOf(request.method) != nullptr);
  // Those that rest on the interpreter's profile serve every activation.
  std::map<std::pair<MethodHandle, uint32_t>, Flow> flows = {};
  std::deque<Flow> flows_in_context = {};
  // The frequency of the hottest call that was left for want of room, though it
  // was worth inlining; or zero.
  float hottest_left = 0;
  // The values that constructors have stored, by new object and offset.
  // Null if another may be stored as well.
  std::map<std::pair<const Node*, int32_t>, Node*> initial_values = {};
  // Constant arrays whose elements never change once they are set, and the
  // class that each is declared to have, if that is known.
  std::map<const Node*, ClassHandle> stable_arrays = {};
  std::set<const Block*> loop_headers = {};
  const char* refusal = nullptr;
};

// A profile of fewer objects is not bet on.
inline constexpr uint32_t kConvincingReceivers = 30;

// One for each argument, not for each slot.
using Arguments = std::span<Node*>;

class Activation {
 public:
  Activation(Translation& translation, MethodHandle method,
             const MethodFacts& facts, Activation* caller, uint32_t entry_bci);

  // Translates the compilation's own method.
  void TranslateRoot();

 private:
  class IntrinsicCall;

  // The locals and the operand stack. See `FrameState::values`.
  struct Frame {
    std::span<Node*> slots;
    uint32_t top = 0;  // The first free slot.
    uint16_t lock_count = 0;
  };

  // The translation of a `FlowBlock`.
  struct Target {
    struct Arrival {
      Block* from;
      Frame frame;
      Arrival* next;
    };
    Arrival* arrivals = nullptr;
    // Of a loop that is being translated: its header, and its frame, which is
    // null wherever there is no phi.
    Block* header = nullptr;
    Frame phis;
  };

  // Consecutive keys of a switch that have one target.
  struct CaseRange {
    int64_t first;
    int64_t last;
    uint32_t target;
    float weight;
    bool is_unreached;
  };

  // The classes of a profile for which a call runs one method.
  struct Selection {
    MethodHandle callee;
    ZoneVector<ReceiverProfile::Seen> classes;
    uint64_t count = 0;
  };

  // The tests of one call's receiver, while they are being written.
  struct Dispatch {
    uint64_t left;  // The profile's calls that no test has taken yet.
    bool may_bet;
    ZoneVector<Path> matches;  // Of the method that is being tested for.
  };

  // activation.cc: frames and the order of work.
  void Translate(Arguments arguments);
  void TranslateBlocks();
  Arguments ReceiveArguments();
  void ReceiveLocals(const LoopEntry& entry);
  void Declare(Node* value, std::string_view descriptor, ClassHandle holder);
  void MergeArrivals(Target& target);
  void OpenLoop(Target& target);
  void CheckClassesOfPhis(const Target& target, uint32_t bci);
  void CloseLoop(Target& target);
  void Jump(const FlowBlock* to);
  void Jump(uint32_t bci);
  Frame CopyOf(const Frame& frame);
  void Refuse(const char* reason);

  void Push(Node* value);
  Node* Pop(Type type);
  // Puts what `test` tells of its object into the frame, and returns the
  // object.
  Node* Learn(const Test& test);

  FrameState* NewState(uint32_t bci, uint32_t top, Resume resume);
  FrameState* StateAt(uint32_t bci) {
    return NewState(bci, frame_.top, Resume::kExecute);
  }
  FrameState* StateBefore();
  FrameState* StateDuringCall();
  FrameState* StateForHandlers(Resume resume);
  void Guard(Test test, Trap trap, FrameState* state = nullptr);
  void Deoptimize(Trap trap, FrameState* state = nullptr);
  // Lets a vector that is about to escape be boxed here.
  void OfferRestart();
  InstructionProfile Past() { return runtime_.ProfileAt(method_, at_.bci()); }
  int MethodLocks() const {
    return (facts_.flags & classfile::kAccSynchronized) != 0 ? 1 : 0;
  }
  bool MayBetAgainst(Trap trap) {
    return translation_.request.speculate && !Past().HasTrapped(trap);
  }

  // instructions.cc
  void TranslateInstruction();
  void LoadConstant();
  void AccessLocal(classfile::LocalAccess access);
  void Shuffle();
  void Calculate();
  void Divide(Op op, Type type);
  void Convert();
  void Compare();

  // control.cc
  Test PopTest();
  void TranslateBranch();
  void TakeBranch(Block* side, const Test& test, uint32_t bci);
  bool MayLeaveOut(uint32_t bci);
  void LeaveOutUnless(const Test& test, uint32_t bci);
  void TranslateSwitch();
  void TakeCase(const CaseRange& range);
  void DecideCase(Node* key, std::span<const CaseRange> ranges);
  void JumpThroughTable(Node* index, std::span<const CaseRange> ranges);
  void TranslateReturn();
  void ReturnFromSubroutine(uint32_t local);

  // exceptions.cc
  bool HasHandler(uint32_t bci) const;
  bool AnyHasHandler() const;
  bool ExpectsException();
  void Check(const Test& test, Entry thrower,
             std::initializer_list<Node*> arguments = {});
  Node* CheckNotNull(Node* object);
  Node* AppendCall(Node* call, FrameState* state);
  Node* CallRuntime(Entry entry, Type type,
                    std::initializer_list<Node*> arguments);
  void Throw(Node* exception);
  void TryHandlers(Node* exception);

  // unread_exceptions.cc
  bool IgnoresException(uint32_t handler_bci) const;
  bool AnyIgnoresException() const;
  std::optional<classfile::ExceptionHandler> HandlerFor(Entry thrower) const;
  bool IsCaughtUnread(Entry thrower);
  void ThrowUnread(Entry thrower);
  void FillInStackTrace(MethodHandle callee, const MethodFacts& facts,
                        Arguments arguments);

  // objects.cc
  bool RequireInitialized(ClassHandle klass);
  ClassHandle ClassOperand() {
    return runtime_.ClassAt(method_, at_.pool_index());
  }
  void AccessField();
  void NoteInitialValue(const FieldFacts& field, const Node* object,
                        Node* value);
  Node* ContentOf(const FieldFacts& field, Node* object, int merges);
  Node* LoadField(const FieldFacts& field, Node* object);
  Access PopElement(Cell cell);
  void LoadElement(Cell cell);
  void StoreElement(Cell cell);
  Node* NarrowForByteArray(Node* array, Node* value);
  Node* NewInstance(ClassHandle klass);
  Node* NewArray(ClassHandle array_class, Node* length);
  void TranslateNew();
  void TranslateNewArray();
  void TranslateNewMultiArray();
  void Lock(Node* object, uint32_t next_bci);
  void Unlock();
  void TranslateMonitorExit();

  // type_tests.cc
  static bool HasOneClass(const ReceiverProfile& seen);
  bool CanBeOf(const Node* object, ClassHandle klass);
  void CheckArrayStore(Node* array, Node* value);
  void CheckElementClass(Node* array, Node* value);
  Node* BetOnOperand(Node* object, ClassHandle tested);
  Node* TestLikelyClasses(Node* object, ClassHandle tested);
  Node* BetOnExactClass(Node* object);
  void TranslateTypeTest();

  // calls.cc
  void TranslateInvoke();
  Arguments PopArguments(std::string_view descriptor, bool has_receiver,
                         bool has_appendix);
  Node* Invoke(const CallFacts& call, Arguments arguments);
  Node* InvokeExactly(MethodHandle callee, Arguments arguments);
  Node* InvokeLinker(MethodHandle linker, const MethodFacts& facts,
                     Arguments arguments);
  Node* InvokeWithoutInlining(MethodHandle callee, const MethodFacts& facts,
                              Arguments arguments);
  Node* NewCall(Node* target, const MethodFacts& facts, Arguments arguments);
  Node* FinishCall(Node* call);

  // receivers.cc
  ZoneVector<Selection> SelectionsOf(const CallFacts& call,
                                     const ReceiverProfile& profile,
                                     const Node* receiver);
  void TestFor(const Test& test, uint64_t count, Dispatch& dispatch);
  Test TestOfMethod(const CallFacts& call, MethodHandle callee, Node* receiver);
  Node* InvokeByProfile(const CallFacts& call, Arguments arguments);
  Node* SelectedMethod(const CallFacts& call, Node* receiver);

  // inlining.cc
  bool ShouldInline(MethodHandle callee, const MethodFacts& facts,
                    Arguments arguments, float share = 1);
  Node* Inline(MethodHandle callee, const MethodFacts& facts,
               Arguments arguments);

  Translation& translation_;
  Builder& builder_;
  Graph& graph_;
  Runtime& runtime_;
  const MethodHandle method_;
  const MethodFacts facts_;
  const classfile::Code& code_;
  const Profile profile_;
  const Flow& flow_;
  Activation* const caller_;
  FrameState* const caller_state_;

  std::span<Target> targets_;  // By `FlowBlock::index`.
  ZoneVector<Path> returns_;   // Of an inlined activation.

  const FlowBlock* block_ = nullptr;
  classfile::Instruction at_;
  const Origin* origin_ = nullptr;  // Of that instruction.
  Node* receiver_ = nullptr;        // Unless the frame was entered at a loop.
  Frame frame_;
  // Popping leaves values in place and results are pushed last, so the frame as
  // it was before the instruction is the current one with this top.
  uint32_t top_before_ = 0;
  FrameState* state_before_ = nullptr;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_ACTIVATION_H_
