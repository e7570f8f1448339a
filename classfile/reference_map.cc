#include "classfile/reference_map.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "classfile/liveness.h"
#include "classfile/variables.h"

namespace tenon::classfile {
namespace {

bool PushesReference(Instruction instruction, const ConstantPool& pool) {
  using enum Opcode;
  const auto descriptor = [&] {
    return pool.NameAndTypeAt(pool.SecondOperand(instruction.pool_index()))
        .descriptor;
  };
  switch (instruction.opcode()) {
    case kAconstNull:
    case kAload:
    case kAload0:
    case kAload1:
    case kAload2:
    case kAload3:
    case kAaload:
    case kNew:
    case kNewarray:
    case kAnewarray:
    case kMultianewarray:
    case kCheckcast:
      return true;
    case kLdc:
    case kLdcW: {
      const Tag tag = pool.TagAt(instruction.pool_index());
      if (tag != Tag::kDynamic) {
        return tag != Tag::kInteger && tag != Tag::kFloat;
      }
      return TypeOf(descriptor()) == BasicType::kReference;
    }
    case kGetfield:
    case kGetstatic:
      return TypeOf(descriptor()) == BasicType::kReference;
    default:
      return instruction.IsInvoke() &&
             ResultType(descriptor()) == BasicType::kReference;
  }
}

}  // namespace

// A forward analysis whose nodes are pairs of an instruction and a set of
// return addresses. Where paths meet in a node, their references are ANDed.
class ReferenceMapBuilder {
 public:
  ReferenceMapBuilder(const ConstantPool& pool, const MethodInfo& method,
                      const Variables* kept)
      : pool_(pool),
        method_(method),
        code_(*method.code),
        liveness_(code_, kept),
        words_((code_.max_locals + code_.max_stack + 63U) / 64),
        first_node_(code_.bytecode.size(), kNone) {}

  const ReferenceMap* Build(Arena& arena) {
    EnterMethod();
    while (!worklist_.empty()) {
      const uint32_t node = worklist_.back();
      worklist_.pop_back();
      nodes_[node].is_queued = false;
      Execute(node);
    }
    return Pack(arena);
  }

 private:
  using ReturnAddress = ReferenceMap::ReturnAddress;
  using State = ReferenceMap::State;

  static constexpr uint32_t kNone = UINT32_MAX;

  struct Node {
    State state;
    uint32_t bci;
    uint32_t next;  // The next node of the same instruction.
    bool is_queued;
  };

  // What a slot holds: a return address, which is a bci, or one of these.
  using Value = uint32_t;
  static constexpr Value kReference = UINT32_MAX;
  static constexpr Value kOther = UINT32_MAX - 1;

  struct Frame {
    std::vector<uint64_t> references;
    std::vector<ReturnAddress> return_addresses;  // In order of slot.
    uint32_t top = 0;                             // The first free slot.

    Value Get(uint32_t slot) const {
      for (const ReturnAddress& address : return_addresses) {
        if (address.slot == slot) return address.bci;
      }
      return (references[slot / 64] >> (slot % 64) & 1) != 0 ? kReference
                                                             : kOther;
    }
    void Set(uint32_t slot, Value value) {
      const uint64_t bit = uint64_t{1} << (slot % 64);
      references[slot / 64] &= ~bit;
      auto at = std::ranges::lower_bound(return_addresses, slot, {},
                                         &ReturnAddress::slot);
      if (at != return_addresses.end() && at->slot == slot) {
        at = return_addresses.erase(at);
      }
      if (value == kReference) {
        references[slot / 64] |= bit;
      } else if (value != kOther) {
        return_addresses.insert(at, {slot, value});
      }
    }
    void Push(Value value) { Set(top++, value); }
    Value Pop() {
      const Value value = Get(--top);
      Set(top, kOther);
      return value;
    }
  };

  void EnterMethod() {
    frame_.references.resize(words_);
    if (!method_.Is(kAccStatic)) frame_.Push(kReference);
    for (const std::string_view parameter : Parameters(method_.descriptor)) {
      const BasicType type = TypeOf(parameter);
      if (type == BasicType::kReference) frame_.Set(frame_.top, kReference);
      frame_.top += SlotCount(type);
    }
    frame_.top = code_.max_locals;
    FlowTo(0);
  }

  std::span<const ReturnAddress> ReturnAddressesOf(const State& state) const {
    return std::span(return_addresses_)
        .subspan(state.first_return_address, state.return_address_count);
  }

  void Load(uint32_t node) {
    const State& state = nodes_[node].state;
    std::copy_n(bits_.begin() + state.first_word, words_,
                frame_.references.begin());
    const std::span addresses = ReturnAddressesOf(state);
    frame_.return_addresses.assign(addresses.begin(), addresses.end());
    frame_.top = code_.max_locals + state.stack_depth;
  }

  void Execute(uint32_t node) {
    const Instruction instruction(code_.bytecode, nodes_[node].bci);
    for (const ExceptionHandler handler : code_.exception_table) {
      if (!handler.Covers(instruction.bci())) continue;
      Load(node);
      while (frame_.top > code_.max_locals) frame_.Pop();
      frame_.Push(kReference);
      FlowTo(handler.handler_bci);
    }
    Load(node);
    Transfer(instruction);
    instruction.ForEachTarget([this](uint32_t bci) { FlowTo(bci); });
    if (instruction.FallsThrough()) FlowTo(instruction.next_bci());
  }

  void Transfer(Instruction instruction) {
    const StackEffect effect = instruction.stack_effect(pool_);
    const std::optional<LocalAccess> access = instruction.local_access();
    if (access && access->kind == LocalAccess::Kind::kStore) {
      for (int i = effect.pops; i-- > 0;) {
        frame_.Set(access->index + i, frame_.Pop());
      }
    } else if (access && access->kind == LocalAccess::Kind::kRet) {
      FlowTo(frame_.Get(access->index));
    } else if (instruction.IsJsr()) {
      frame_.Push(instruction.next_bci());
    } else if (IsShuffle(instruction.opcode())) {
      Value popped[4] = {};
      for (int i = effect.pops; i-- > 0;) popped[i] = frame_.Pop();
      for (const uint8_t i : ShuffleOf(instruction.opcode())) {
        frame_.Push(popped[i]);
      }
    } else {
      for (int i = 0; i < effect.pops; ++i) frame_.Pop();
      const bool is_reference =
          effect.pushes == 1 && PushesReference(instruction, pool_);
      for (int i = 0; i < effect.pushes; ++i) {
        frame_.Push(is_reference ? kReference : kOther);
      }
    }
  }

  // Merges `frame_`, less its dead locals, into the node that it belongs to.
  void FlowTo(uint32_t bci) {
    TENON_CHECK(bci < code_.bytecode.size());
    const uint32_t node = NodeFor(bci);
    const std::span<const uint64_t> live = liveness_.LiveBefore(bci);
    bool changed = false;
    for (uint32_t i = 0; i < words_; ++i) {
      uint64_t keep = ~uint64_t{0};
      if (i < live.size()) {
        const uint32_t locals = code_.max_locals - i * 64;
        keep = live[i] | (locals < 64 ? keep << locals : 0);
      }
      uint64_t& word = bits_[nodes_[node].state.first_word + i];
      const uint64_t merged = word & frame_.references[i] & keep;
      changed |= merged != word;
      word = merged;
    }
    if (changed) Enqueue(node);
  }

  uint32_t NodeFor(uint32_t bci) {
    context_.clear();
    for (const ReturnAddress& address : frame_.return_addresses) {
      if (address.slot >= code_.max_locals ||
          liveness_.IsLive(bci, address.slot)) {
        context_.push_back(address);
      }
    }
    for (uint32_t node = first_node_[bci]; node != kNone;
         node = nodes_[node].next) {
      if (std::ranges::equal(ReturnAddressesOf(nodes_[node].state), context_)) {
        return node;
      }
    }
    const auto node = static_cast<uint32_t>(nodes_.size());
    const State state = {static_cast<uint32_t>(bits_.size()),
                         static_cast<uint32_t>(return_addresses_.size()),
                         static_cast<uint16_t>(context_.size()),
                         static_cast<uint16_t>(frame_.top - code_.max_locals)};
    nodes_.push_back({state, bci, first_node_[bci], false});
    first_node_[bci] = node;
    bits_.insert(bits_.end(), words_, ~uint64_t{0});
    return_addresses_.insert(return_addresses_.end(), context_.begin(),
                             context_.end());
    Enqueue(node);
    return node;
  }

  void Enqueue(uint32_t node) {
    if (!nodes_[node].is_queued) worklist_.push_back(node);
    nodes_[node].is_queued = true;
  }

  std::span<const uint64_t> BitsOf(const State& state) const {
    return std::span(bits_).subspan(state.first_word, words_);
  }
  bool AreAlike(const State& a, const State& b) const {
    return a.stack_depth == b.stack_depth &&
           std::ranges::equal(BitsOf(a), BitsOf(b));
  }
  uint8_t HashOf(const State& state) const {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = state.stack_depth * kMultiplier;
    for (const uint64_t word : BitsOf(state)) {
      hash = (hash ^ word) * kMultiplier;
    }
    return static_cast<uint8_t>(hash >> 56);
  }

  // Most instructions have one state, and it is like one that came shortly
  // before. A small cache finds those.
  const ReferenceMap* Pack(Arena& arena) const {
    const std::span run_at = arena.NewArray<uint16_t>(first_node_.size());
    std::vector<uint32_t> first_state = {0, 0};
    std::vector<State> states;
    std::vector<uint64_t> bits;
    std::array<const Node*, 256> cache = {};
    for (size_t bci = 0; bci < first_node_.size(); ++bci) {
      if (first_node_[bci] == kNone) continue;
      const Node& first = nodes_[first_node_[bci]];
      if (first.next == kNone && first.state.return_address_count == 0) {
        const Node* like = std::exchange(cache[HashOf(first.state)], &first);
        if (like != nullptr && AreAlike(like->state, first.state)) {
          run_at[bci] = run_at[like->bci];
          continue;
        }
      }
      for (uint32_t node = first_node_[bci]; node != kNone;
           node = nodes_[node].next) {
        const std::span own = BitsOf(nodes_[node].state);
        states.emplace_back(nodes_[node].state).first_word =
            static_cast<uint32_t>(bits.size());
        bits.insert(bits.end(), own.begin(), own.end());
      }
      run_at[bci] = static_cast<uint16_t>(first_state.size() - 1);
      first_state.push_back(static_cast<uint32_t>(states.size()));
    }
    auto* map = arena.New<ReferenceMap>();
    map->words_ = words_;
    map->run_at_ = run_at.data();
    map->first_state_ = arena.Copy(std::span(first_state)).data();
    map->states_ = arena.Copy(std::span(states)).data();
    map->bits_ = arena.Copy(std::span(bits)).data();
    map->return_addresses_ = arena.Copy(std::span(return_addresses_)).data();
    return map;
  }

  const ConstantPool& pool_;
  const MethodInfo& method_;
  const Code& code_;
  const Liveness liveness_;
  const uint32_t words_;
  std::vector<uint32_t> first_node_;  // By bci.
  std::vector<Node> nodes_;
  std::vector<uint64_t> bits_;
  std::vector<ReturnAddress> return_addresses_;
  std::vector<uint32_t> worklist_;
  Frame frame_;
  std::vector<ReturnAddress> context_;  // Scratch.
};

const ReferenceMap* ReferenceMap::Build(const ConstantPool& pool,
                                        const MethodInfo& method, Arena& arena,
                                        bool keeps_variables) {
  std::optional<Variables> kept;
  if (keeps_variables) {
    kept.emplace(*method.code,
                 Signature{method.descriptor, method.Is(kAccStatic)});
  }
  return ReferenceMapBuilder(pool, method, kept ? &*kept : nullptr)
      .Build(arena);
}

}  // namespace tenon::classfile
