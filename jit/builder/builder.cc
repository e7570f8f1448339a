#include "jit/builder/builder.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

// While a graph is built, a block's `tree_index` is its depth among dominators.
// All the forward edges into a block are there by the time that it is entered.
void FindDominator(Block* block) {
  Block* common = block->predecessors.front();
  for (Block* other : block->predecessors) {
    while (other != common) {
      Block*& deeper = other->tree_index > common->tree_index ? other : common;
      deeper = deeper->dominator;
    }
  }
  block->dominator = common;
  block->tree_index = common->tree_index + 1;
}

bool DominatesFromNearby(const Block* earlier, const Block* block) {
  constexpr uint32_t kFurthest = 200;
  if (block->tree_index - earlier->tree_index > kFurthest) return false;
  while (block->tree_index > earlier->tree_index) block = block->dominator;
  return block == earlier;
}

}  // namespace

Builder::Builder(Runtime& runtime, Graph& graph,
                 std::vector<Assumption>& assumptions)
    : runtime_(runtime),
      graph_(graph),
      assumptions_(assumptions),
      is_sharpening_(graph.blocks().empty()),
      refinements_(&graph.zone()),
      nowhere_(&graph.zone()),
      block_(graph.blocks().empty() ? graph.NewBlock(1) : &nowhere_) {}

void Builder::Enter(Block* block) {
  block_ = block != nullptr ? block : &nowhere_;
  if (is_sharpening_ && block_->dominator == nullptr &&
      !block_->predecessors.empty()) {
    FindDominator(block_);
  }
}

Block* Builder::Leave() {
  Block* block = std::exchange(block_, &nowhere_);
  return block != &nowhere_ ? block : nullptr;
}

void Builder::End(Node* terminator) {
  Append(terminator);
  Leave();
}

void Builder::Goto(Block* target) {
  if (is_reachable()) block_->LinkTo(target);
  End(graph_.NewNode(Op::kGoto, Type::kVoid));
}

Fork Builder::Branch(Test test, float probability) {
  if (!is_reachable()) return {};
  if (const std::optional<bool> outcome = Decide(test)) {
    return *outcome ? Fork{Leave(), nullptr} : Fork{nullptr, Leave()};
  }
  return BranchAsIs(test, probability);
}

Fork Builder::BranchAsIs(const Test& test, float probability) {
  const Fork fork = {graph_.NewBlock(frequency() * probability),
                     graph_.NewBlock(frequency() * (1 - probability))};
  block_->LinkTo(fork.if_true);
  block_->LinkTo(fork.if_false);
  Node* branch = graph_.NewNode(Op::kIf, Type::kVoid, {test.left, test.right});
  branch->condition = test.condition;
  End(branch);
  return fork;
}

Node* Builder::Join(std::span<const Path> paths) {
  ZoneVector<Node*> values(&graph_.zone());
  Block* last = nullptr;
  for (const auto& [block, value] : paths) {
    if (block == nullptr) continue;
    values.push_back(value);
    last = block;
  }
  if (values.size() > 1) {
    last = graph_.NewBlock(0);
    for (const Path& path : paths) {
      if (path.block == nullptr) continue;
      last->frequency += path.block->frequency;
      Enter(path.block);
      Goto(last);
    }
  }
  Enter(last);
  return values.empty() ? nullptr : Merge(values);
}

Node* Builder::Merge(std::span<Node* const> values) {
  Node* first = values.front();
  if (std::ranges::count(values, first) == std::ssize(values)) return first;
  uint32_t flags = kNonNull | kExactClass | kBit;
  std::optional<ClassHandle> klass;
  for (const Node* value : values) {
    if (value == nullptr || value->type != first->type) return nullptr;
    const Range range = RangeOf(value);
    if (value->type != Type::kInt || range.min < 0 || range.max > 1) {
      flags &= ~kBit;
    }
    if (value->IsNull()) {
      flags &= ~kNonNull;
      continue;
    }
    flags &= value->flags | kBit;
    klass = klass.value_or(value->known_class) == value->known_class
                ? value->known_class
                : ClassHandle::kNone;
  }
  const ClassHandle known = klass.value_or(ClassHandle::kNone);
  if (known == ClassHandle::kNone) flags &= ~kExactClass;
  if (std::ranges::all_of(values, [&](Node* value) {
        return Unrefined(value) == Unrefined(first);
      })) {
    return MergeRefinements(Unrefined(first), flags, known);
  }
  Node* phi = Append(graph_.NewNode(Op::kPhi, first->type, values));
  phi->known_class = known;
  phi->flags = flags;
  return phi;
}

Node* Builder::MergeRefinements(Node* object, uint32_t flags,
                                ClassHandle klass) {
  object = Sharpen(object);
  if (klass == ClassHandle::kNone || object->Has(kExactClass)) {
    klass = object->known_class;
  }
  if (klass == object->known_class) flags |= object->flags & kExactClass;
  return NewRefinement(object, flags | (object->flags & kNonNull), klass);
}

Node* Builder::Append(Node* node) {
  if (is_reachable()) block_->Append(node);
  return node;
}

Node* Builder::Compute(Node* node) {
  Node* simpler = Simplify(graph_, node);
  return simpler == node ? Append(node) : simpler;
}

Node* Builder::Narrow(Cell cell, Node* value) {
  if (cell >= Cell::kInt) return value;
  Node* node = graph_.NewNode(Op::kNarrow, Type::kInt, {value});
  node->cell = cell;
  return Compute(node);
}

Node* Builder::Select(Test test, Node* if_true, Node* if_false) {
  if (const std::optional<bool> outcome = Decide(test)) {
    return *outcome ? if_true : if_false;
  }
  Node* node = graph_.NewNode(Op::kSelect, if_true->type,
                              {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return Append(node);
}

Node* Builder::Constant(Value value) {
  if (value.type != Type::kRef || value.bits == 0) {
    return graph_.Constant(value.type, value.bits);
  }
  Node* node = graph_.Floating(Op::kObject, Type::kRef, value.bits);
  if (node->known_class == ClassHandle::kNone) {
    node->known_class = runtime_.ClassOf(node->As<ObjectHandle>());
    node->flags |= kExactClass;
  }
  return node;
}

Node* Builder::CallLeaf(Entry entry, Type type,
                        std::span<Node* const> arguments) {
  Node* call = graph_.NewNode(Op::kCallLeaf, type, arguments);
  call->imm = static_cast<int64_t>(entry);
  return Append(call);
}

Node* Builder::NewAccess(Op op, Type type, const Access& access,
                         std::span<Node* const> operands) {
  std::array<Node*, 4> inputs = {
      access.base, access.index != nullptr ? access.index : graph_.Int(0)};
  std::ranges::copy(operands, inputs.begin() + 2);
  Node* node =
      graph_.NewNode(op, type, std::span(inputs).first(2 + operands.size()));
  node->cell = access.cell;
  node->imm = access.offset;
  node->flags = access.flags;
  node->ordering = access.ordering;
  node->field_tag = access.field_tag;
  // Collectors visit a thread's own references along with its stack.
  if (access.cell == Cell::kRef && !access.base->Is(Op::kThread)) {
    node->flags |= kBarrier;
  }
  return Append(node);
}

Node* Builder::Load(const Access& access) {
  return NewAccess(Op::kLoad, TypeOf(access.cell), access, {});
}

void Builder::Store(const Access& access, Node* value) {
  NewAccess(Op::kStore, Type::kVoid, access, {&value, 1});
}

Node* Builder::Update(Op op, Type type, const Access& access,
                      std::span<Node* const> operands) {
  return NewAccess(op, type, access, operands);
}

void Builder::Fence(FenceKind kind, Node* object) {
  Append(graph_.NewFence(kind, object));
}

// Takes the test without its negation.
std::optional<bool> Builder::DecideClassTest(Test& test) {
  const Node* object = test.left;
  const auto wanted = test.right->As<ClassHandle>();
  const ClassHandle known = object->known_class;
  if (test.condition == Condition::kCastable && object->Has(kNonNull)) {
    test.condition = Condition::kInstanceOf;
  }
  const ClassFacts facts = runtime_.Describe(wanted);
  if (test.condition == Condition::kHasClass) {
    if (facts.is_interface || facts.is_primitive) return false;
    if (object->Has(kExactClass)) return known == wanted;
    return known == ClassHandle::kNone || runtime_.IsSubtype(wanted, known)
               ? std::nullopt
               : std::optional(false);
  }
  const bool is_object = facts.depth == 0 && !facts.is_primitive;
  const bool must_be_null =
      facts.is_primitive ||
      (object->Has(kExactClass) && !runtime_.IsSubtype(known, wanted));
  if (must_be_null) {
    if (test.condition == Condition::kInstanceOf) return false;
    test = NotNull(test.left).Negated();
    return SimplifyTest(graph_, test);
  }
  if (is_object ||
      (known != ClassHandle::kNone && runtime_.IsSubtype(known, wanted))) {
    if (test.condition == Condition::kCastable) return true;
    test = NotNull(test.left);
    return SimplifyTest(graph_, test);
  }
  if (facts.is_leaf && object->Has(kNonNull)) {
    test.condition = Condition::kHasClass;
  }
  return std::nullopt;
}

std::optional<bool> Builder::Decide(Test& test) {
  CompareClassesForMirrors(test);
  if (const std::optional<bool> outcome = SimplifyTest(graph_, test)) {
    return outcome;
  }
  if (!IsClassTest(test.condition) || !test.right->Is(Op::kClass)) {
    return std::nullopt;
  }
  test.left = Sharpen(test.left);
  if (!IsNegation(test.condition)) return DecideClassTest(test);
  test = test.Negated();
  const std::optional<bool> opposite = DecideClassTest(test);
  test = test.Negated();
  return opposite ? std::optional(!*opposite) : std::nullopt;
}

Node* Builder::Typed(Node* node, ClassHandle klass) {
  node->known_class = klass;
  if (klass != ClassHandle::kNone && runtime_.Describe(klass).is_leaf) {
    node->flags |= kExactClass;
  }
  return node;
}

Node* Builder::Refine(const Test& test) {
  Node* object = Sharpen(test.left);
  if (object->type != Type::kRef || object->Has(kFloating)) return object;
  uint32_t flags = object->flags & (kNonNull | kExactClass);
  ClassHandle klass = object->known_class;
  if (test.condition == Condition::kNotEqual && test.right->IsNull()) {
    flags |= kNonNull;
  } else if (IsClassTest(test.condition) && !IsNegation(test.condition)) {
    if (test.condition != Condition::kCastable) flags |= kNonNull;
    if (test.right->Is(Op::kClass) && !object->Has(kExactClass)) {
      const auto tested = test.right->As<ClassHandle>();
      if (test.condition == Condition::kHasClass) flags |= kExactClass;
      if (klass == ClassHandle::kNone || runtime_.IsSubtype(tested, klass) ||
          test.condition == Condition::kHasClass ||
          runtime_.Describe(klass).is_interface) {
        klass = tested;
      }
    }
  }
  return NewRefinement(object, flags, klass);
}

Node* Builder::NewRefinement(Node* object, uint32_t flags, ClassHandle klass) {
  if (flags == (object->flags & (kNonNull | kExactClass)) &&
      klass == object->known_class) {
    return object;
  }
  Node* refined = Append(Op::kRefine, Type::kRef, {Unrefined(object)});
  refined->flags = flags;
  if (is_reachable()) refinements_[refined->inputs[0]].push_back(refined);
  return Typed(refined, klass);
}

Node* Builder::Sharpen(Node* value) {
  constexpr size_t kMostTried = 32;
  if (!is_sharpening_ || !is_reachable() || value == nullptr ||
      value->type != Type::kRef) {
    return value;
  }
  const auto found = refinements_.find(Unrefined(value));
  if (found == refinements_.end()) return value;
  for (Node* refined :
       found->second | std::views::reverse | std::views::take(kMostTried)) {
    if (refined == value || DominatesFromNearby(refined->block, block_)) {
      return refined;
    }
  }
  return value;
}

Node* Builder::ClassBehind(Node* mirror) {
  mirror = Unrefined(mirror);
  if (mirror->Is(Op::kObject)) {
    const ClassHandle klass =
        runtime_.ClassMirroredBy(mirror->As<ObjectHandle>());
    return klass != ClassHandle::kNone ? graph_.Class(klass) : nullptr;
  }
  const auto is_fixed_load = [](const Node* node) {
    return node->Is(Op::kLoad) && node->Has(kImmutable) &&
           node->inputs[0]->type == Type::kLong;
  };
  if (!is_fixed_load(mirror)) return nullptr;
  const Node* root = mirror->inputs[0];
  return is_fixed_load(root) && root->imm == runtime_.layout().klass.mirror
             ? root->inputs[0]
             : nullptr;
}

// For `a.getClass() == B.class`.
void Builder::CompareClassesForMirrors(Test& test) {
  if (test.left->type != Type::kRef || test.condition > Condition::kNotEqual) {
    return;
  }
  const bool is_left_constant = test.left->Has(kFloating);
  Node* variable = is_left_constant ? test.right : test.left;
  Node* first = variable->Has(kFloating) ? nullptr : ClassBehind(variable);
  Node* second = first != nullptr
                     ? ClassBehind(is_left_constant ? test.left : test.right)
                     : nullptr;
  if (second != nullptr) test = {test.condition, first, second};
}

Node* Builder::ClassOf(Node* object) {
  return object->Has(kExactClass)
             ? graph_.Class(object->known_class)
             : Compute(Op::kClassOf, Type::kLong, {object});
}

Node* Builder::LengthOf(Node* array) {
  if (array->Is(Op::kObject)) {
    const std::optional<Value> length = runtime_.ReadArray(
        array->As<ObjectHandle>(), kArrayLengthOffset, Cell::kInt);
    if (length) return Constant(*length);
  }
  if (array->IsNull()) return graph_.Int(0);  // Behind a check that fails.
  return Compute(Op::kArrayLength, Type::kInt, {array});
}

void Builder::Assume(Assumption assumption) {
  if (std::ranges::find(assumptions_, assumption) == assumptions_.end()) {
    assumptions_.push_back(assumption);
  }
}

}  // namespace tenon::jit
