#include "jit/frontend/activation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "classfile/variables.h"
#include "jit/abi.h"
#include "jit/builder/builder.h"
#include "jit/frontend/flow.h"
#include "jit/frontend/frontend.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {
namespace {

constexpr int64_t kSlotSize = 8;

constexpr float kThriftStep = 4;
constexpr float kMostThrift = 16;

bool IsVectorBox(const Node* value) {
  if (!value->Has(kNonNull) || !value->Has(kExactClass)) return false;
  while (value->Is(Op::kPhi) || value->Is(Op::kRefine)) {
    value = value->inputs[0];
  }
  return value->Is(Op::kVectorBox);
}

Node* LoadSlotFromThread(Builder& builder, Type type, uint32_t slot) {
  return builder.Load(
      {WholeCellOf(type), builder.graph().Thread(),
       builder.runtime().layout().thread.arguments + slot * kSlotSize});
}

}  // namespace

const char* BuildGraph(Runtime& runtime, const Request& request,
                       Capabilities machine, Graph& graph,
                       std::vector<Assumption>& assumptions) {
  const MethodFacts facts = runtime.Describe(request.method);
  if (facts.holder_name == "java/lang/Object" && facts.name == "<init>") {
    return "the interpreter registers finalizers";
  }
  if (uint32_t{facts.code->max_locals} + facts.code->max_stack >
      kMaxInterpreterSlots) {
    return "the frame is too large";
  }
  // Calls are met in the order of the bytecode, not of their worth. So if the
  // room runs out, all is done again with a higher price for it.
  float hottest_left = 0;
  for (float thrift = 1;; thrift *= kThriftStep) {
    Translation translation = {request, machine,
                               Builder(runtime, graph, assumptions), thrift,
                               hottest_left};
    Activation(translation, request.method, facts, nullptr,
               request.loop_entry ? request.loop_entry->bci : 0)
        .TranslateRoot();
    graph.set_origin(nullptr);
    if (translation.hottest_left == 0 || translation.refusal != nullptr ||
        thrift >= kMostThrift) {
      return translation.refusal;
    }
    hottest_left = std::max(hottest_left, translation.hottest_left);
    graph.Clear();
    assumptions.clear();
  }
}

const Flow& Translation::FlowOf(MethodHandle method, const Profile& profile,
                                const classfile::Code& code,
                                uint32_t entry_bci) {
  Zone& zone = builder.graph().zone();
  std::optional<classfile::Variables> kept;
  if (request.keeps_variables) {
    const MethodFacts facts = builder.runtime().Describe(method);
    kept.emplace(
        code, classfile::Signature{facts.descriptor,
                                   (facts.flags & classfile::kAccStatic) != 0});
  }
  if (profile.has_context()) {
    return flows_in_context.emplace_back(zone, profile, code, entry_bci,
                                         std::move(kept));
  }
  return flows
      .try_emplace({method, entry_bci}, zone, profile, code, entry_bci,
                   std::move(kept))
      .first->second;
}

Activation::Activation(Translation& translation, MethodHandle method,
                       const MethodFacts& facts, Activation* caller,
                       uint32_t entry_bci)
    : translation_(translation),
      builder_(translation.builder),
      graph_(builder_.graph()),
      runtime_(builder_.runtime()),
      method_(method),
      facts_(facts),
      code_(*facts.code),
      profile_(caller != nullptr
                   ? Profile(caller->profile_, caller->at_.bci(), method)
                   : Profile(runtime_, method, translation.request.probes)),
      flow_(translation.FlowOf(method, profile_, code_, entry_bci)),
      caller_(caller),
      caller_state_(caller != nullptr ? caller->StateDuringCall() : nullptr),
      targets_(graph_.zone().NewArray<Target>(flow_.blocks().size())),
      returns_(&graph_.zone()),
      at_(code_.bytecode, entry_bci),
      frame_{
          graph_.zone().NewArray<Node*>(code_.max_locals + code_.max_stack + 1),
          code_.max_locals} {
  if (flow_.has_side_entries()) builder_.StopSharpening();
}

void Activation::TranslateRoot() {
  if (!flow_.is_regular()) return Refuse("subroutines are not nested");
  if (const std::optional<LoopEntry>& entry = translation_.request.loop_entry) {
    ReceiveLocals(*entry);
    TranslateBlocks();
  } else {
    Translate(ReceiveArguments());
  }
}

void Activation::Declare(Node* value, std::string_view descriptor,
                         ClassHandle holder) {
  // A return narrows its value, but any int may be passed for a boolean.
  if (descriptor == "Z" && value->Has(kCalls)) value->flags |= kBit;
  if (value->type == Type::kRef) {
    builder_.Typed(value, runtime_.DeclaredClass(holder, descriptor));
  }
}

Arguments Activation::ReceiveArguments() {
  auto& arguments = *graph_.zone().New<ZoneVector<Node*>>(&graph_.zone());
  uint32_t slot = 0;
  const auto receive = [&](Type type) {
    Node* value = nullptr;
    if (slot < abi::kArguments.size()) {
      value = builder_.Append(Op::kParameter, type);
      value->imm = slot;
    } else {
      value = LoadSlotFromThread(builder_, type, slot);
    }
    slot += SlotCount(type);
    return arguments.emplace_back(value);
  };
  if ((facts_.flags & classfile::kAccStatic) == 0) {
    builder_.Typed(receive(Type::kRef), facts_.holder)->flags |= kNonNull;
  }
  for (const std::string_view parameter :
       classfile::Parameters(facts_.descriptor)) {
    Declare(receive(TypeOf(classfile::TypeOf(parameter))), parameter,
            facts_.holder);
  }
  return arguments;
}

void Activation::ReceiveLocals(const LoopEntry& entry) {
  frame_.lock_count = entry.lock_count;
  for (uint32_t local = 0; local < code_.max_locals; ++local) {
    if (!flow_.liveness().IsLive(entry.bci, local)) continue;
    if (const Type type = flow_.TypeAtEntry(local); type != Type::kVoid) {
      frame_.slots[local] = LoadSlotFromThread(builder_, type, local);
    }
  }
}

void Activation::Translate(Arguments arguments) {
  for (uint32_t slot = 0; Node* argument : arguments) {
    frame_.slots[slot] = argument;
    slot += SlotCount(argument->type);
  }
  if ((facts_.flags & classfile::kAccStatic) == 0) receiver_ = arguments[0];
  if (MethodLocks() != 0) {
    Lock((facts_.flags & classfile::kAccStatic) != 0
             ? builder_.Constant(runtime_.MirrorOf(facts_.holder))
             : arguments[0],
         0);
  }
  TranslateBlocks();
}

// In reverse postorder, every way into a block but the back edges is known by
// the time that the block is translated.
void Activation::TranslateBlocks() {
  Jump(flow_.blocks().front());
  for (const FlowBlock* block : flow_.blocks()) {
    Target& target = targets_[block->index];
    if (translation_.refusal != nullptr) return;
    if (target.arrivals == nullptr) continue;
    block_ = block;
    MergeArrivals(target);
    if (block->is_loop_header) OpenLoop(target);
    for (at_ = {code_.bytecode, block->bci};
         at_.bci() < block->end_bci && builder_.is_reachable();
         at_ = at_.Next()) {
      top_before_ = frame_.top;
      state_before_ = nullptr;
      origin_ = graph_.zone().New<Origin>(
          Origin{method_, caller_ != nullptr ? caller_->origin_ : nullptr,
                 static_cast<uint16_t>(at_.bci())});
      graph_.set_origin(origin_);
      TranslateInstruction();
    }
    if (builder_.is_reachable()) Jump(block->end_bci);
  }
}

void Activation::MergeArrivals(Target& target) {
  ZoneVector<Path> paths(&graph_.zone());
  for (const auto* arrival = target.arrivals; arrival != nullptr;
       arrival = arrival->next) {
    paths.push_back({arrival->from, nullptr});
  }
  builder_.Join(paths);
  frame_ = target.arrivals->frame;
  ZoneVector<Node*> values(&graph_.zone());
  for (uint32_t slot = 0; slot < frame_.top; ++slot) {
    if (slot < code_.max_locals &&
        !flow_.liveness().IsLive(block_->bci, slot)) {
      frame_.slots[slot] = nullptr;
    } else if (paths.size() > 1 && frame_.slots[slot] != nullptr) {
      values.clear();
      for (const auto* arrival = target.arrivals; arrival != nullptr;
           arrival = arrival->next) {
        values.push_back(arrival->frame.slots[slot]);
      }
      frame_.slots[slot] = builder_.Merge(values);
    }
  }
}

void Activation::OpenLoop(Target& target) {
  const InstructionProfile profile = runtime_.ProfileAt(method_, block_->bci);
  const bool speculates = translation_.request.speculate;
  // A loop that ran only as compiled code would never get a profile.
  if (speculates && !block_->has_run && !profile.HasTrapped(Trap::kUnreached)) {
    return Deoptimize(Trap::kUnreached, StateAt(block_->bci));
  }
  const bool is_bold = speculates && !profile.HasTrapped(Trap::kBoldLoop);
  if (speculates && !profile.HasTrapped(Trap::kLoop)) {
    Node* entry = builder_.Append(Op::kLoopEntry, Type::kVoid);
    entry->state = StateAt(block_->bci);
    entry->imm =
        static_cast<int64_t>(is_bold ? Daring::kBold : Daring::kCautious);
  }
  target.header = graph_.NewBlock(builder_.frequency() * block_->iterations);
  builder_.Goto(target.header);
  builder_.Enter(target.header);
  translation_.loop_headers.insert(target.header);
  target.phis = CopyOf(frame_);
  for (uint32_t slot = 0; slot < frame_.top; ++slot) {
    Node*& value = frame_.slots[slot];
    const bool changes =
        value != nullptr &&
        (slot >= code_.max_locals || block_->changed_locals.Contains(slot));
    target.phis.slots[slot] = nullptr;
    if (!changes) continue;
    Node* phi = builder_.Append(Op::kPhi, value->type, {value});
    // Its operations are instructions only if its class is known.
    if (is_bold && IsVectorBox(value)) {
      phi->flags = kNonNull | kExactClass;
      phi->known_class = value->known_class;
    }
    target.phis.slots[slot] = value = phi;
  }
}

void Activation::CheckClassesOfPhis(const Target& target, uint32_t bci) {
  for (uint32_t slot = 0; slot < target.phis.top; ++slot) {
    const Node* phi = target.phis.slots[slot];
    Node* value = frame_.slots[slot];
    if (phi == nullptr || !phi->Has(kExactClass) || value == nullptr ||
        value->type != Type::kRef) {
      continue;
    }
    Guard(builder_.NotNull(value), Trap::kBoldLoop, StateAt(bci));
    Guard({Condition::kHasClass, value, graph_.Class(phi->known_class)},
          Trap::kBoldLoop, StateAt(bci));
  }
}

void Activation::CloseLoop(Target& target) {
  if (frame_.lock_count != target.phis.lock_count) {
    return Refuse("locks are not nested");
  }
  for (uint32_t slot = 0; slot < target.phis.top; ++slot) {
    Node* phi = target.phis.slots[slot];
    if (phi == nullptr) continue;
    Node* value = frame_.slots[slot];
    if (value == nullptr || value->type != phi->type) {
      return Refuse("a local changes its type in a loop");
    }
    graph_.AddInput(phi, value);
  }
  builder_.Goto(target.header);
}

// Seen from an inner loop's head, a nest is one loop with several back edges,
// and none of it is counted. So the code for an inner loop leaves the outer
// one's back edge to the interpreter, which then enters code for that loop.
void Activation::Jump(uint32_t bci) {
  const std::optional<LoopEntry>& entry = translation_.request.loop_entry;
  if (caller_ == nullptr && entry && bci < entry->bci &&
      (at_.IsGoto() || at_.IsConditionalBranch()) &&
      at_.branch_target() == bci) {
    return Deoptimize(Trap::kOuterLoop);
  }
  Jump(block_->Successor(bci));
}

void Activation::Jump(const FlowBlock* to) {
  if (!builder_.is_reachable()) return;
  Target& target = targets_[to->index];
  if (block_ != nullptr && to->index <= block_->index) {
    // Only a loop with several entries can be reached by a back edge alone.
    if (target.header == nullptr) {
      return Deoptimize(Trap::kIrregular, StateAt(to->bci));
    }
    CheckClassesOfPhis(target, to->bci);
    if (!builder_.is_reachable()) return;
    builder_.Append(Op::kPoll, Type::kVoid)->state = StateAt(to->bci);
    return CloseLoop(target);
  }
  if (target.arrivals != nullptr &&
      target.arrivals->frame.lock_count != frame_.lock_count) {
    return Refuse("locks are not nested");
  }
  target.arrivals = graph_.zone().New<Target::Arrival>(
      Target::Arrival{builder_.Leave(), CopyOf(frame_), target.arrivals});
}

Activation::Frame Activation::CopyOf(const Frame& frame) {
  return {graph_.zone().Copy<Node*>(frame.slots), frame.top, frame.lock_count};
}

void Activation::Refuse(const char* reason) {
  translation_.refusal = reason;
  builder_.Leave();
}

void Activation::Push(Node* value) {
  if (!builder_.is_reachable()) return;
  frame_.slots[frame_.top++] = value;
  if (IsWide(value->type)) frame_.slots[frame_.top++] = nullptr;
}

Node* Activation::Pop(Type type) {
  frame_.top -= SlotCount(type);
  return builder_.Sharpen(frame_.slots[frame_.top]);
}

Node* Activation::Learn(const Test& test) {
  Node* refined = builder_.Refine(test);
  if (refined == test.left) return refined;
  for (Node*& slot : frame_.slots) {
    if (slot != nullptr && Unrefined(slot) == Unrefined(refined)) {
      slot = refined;
    }
  }
  return refined;
}

FrameState* Activation::NewState(uint32_t bci, uint32_t top, Resume resume) {
  const std::span<Node*> values =
      graph_.zone().Copy<Node*>(frame_.slots.first(top));
  for (uint32_t local = 0; local < code_.max_locals; ++local) {
    if (!flow_.liveness().IsLive(bci, local)) values[local] = nullptr;
  }
  return graph_.zone().New<FrameState>(
      FrameState{.caller = caller_state_,
                 .method = method_,
                 .values = values,
                 .local_count = code_.max_locals,
                 .bci = static_cast<uint16_t>(bci),
                 .lock_count = frame_.lock_count,
                 .resume = resume,
                 .has_handler = HasHandler(bci)});
}

FrameState* Activation::StateBefore() {
  if (state_before_ == nullptr) {
    state_before_ = NewState(at_.bci(), top_before_, Resume::kExecute);
  }
  return state_before_;
}

FrameState* Activation::StateDuringCall() {
  return NewState(at_.bci(), frame_.top, Resume::kAfterCall);
}

FrameState* Activation::StateForHandlers(Resume resume) {
  FrameState* state = NewState(at_.bci(), code_.max_locals, resume);
  if (caller_ != nullptr) {
    state->caller = caller_->StateForHandlers(Resume::kAfterCall);
  }
  const auto handlers = flow_.handlers().At(at_.bci());
  for (uint32_t local = 0; local < code_.max_locals; ++local) {
    const auto needs_it = [&](classfile::ExceptionHandler handler) {
      return flow_.liveness().IsLive(handler.handler_bci, local);
    };
    if (std::ranges::none_of(handlers, needs_it)) {
      state->values[local] = nullptr;
    }
  }
  return state;
}

void Activation::OfferRestart() {
  if (!graph_.has_lasting_vectors()) return;
  builder_.Append(Op::kCheckpoint, Type::kVoid)->state = StateBefore();
}

void Activation::Guard(Test test, Trap trap, FrameState* state) {
  if (const std::optional<bool> outcome = builder_.Decide(test)) {
    if (!*outcome) Deoptimize(trap, state);
    return;
  }
  Node* guard =
      builder_.Append(Op::kGuard, Type::kVoid, {test.left, test.right});
  guard->condition = test.condition;
  guard->imm = static_cast<int64_t>(trap);
  guard->state = state != nullptr ? state : StateBefore();
}

void Activation::Deoptimize(Trap trap, FrameState* state) {
  Node* node = graph_.NewNode(Op::kDeoptimize, Type::kVoid);
  node->imm = static_cast<int64_t>(trap);
  node->state = state != nullptr ? state : StateBefore();
  builder_.End(node);
}

}  // namespace tenon::jit
