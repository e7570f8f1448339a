#include "jit/lowering/rewriter.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "heap/header.h"
#include "jit/builder/builder.h"
#include "jit/ir/graph.h"

namespace tenon::jit::lowering {

LoadedClasses::Entry& LoadedClasses::Of(const Node* object) {
  const auto found = std::ranges::find(entries_, object, &Entry::object);
  if (found != entries_.end()) return *found;
  std::shift_right(entries_.begin(), entries_.end(), 1);
  return entries_.front() = {object};
}

void LoadedClasses::IntersectWith(const LoadedClasses& other) {
  for (Entry& entry : entries_) {
    const auto twin =
        std::ranges::find(other.entries_, entry.object, &Entry::object);
    if (twin == other.entries_.end() || twin->index != entry.index) {
      entry = {};
    } else if (twin->klass != entry.klass) {
      entry.klass = nullptr;
    }
  }
}

// The index is in the header's upper half, and even an abandoned copy has it.
Node* Rewriter::IndexOfClassOf(Node* object) {
  constexpr int kHalf = 32;
  Node*& index = loaded_classes.Of(object).index;
  if (index == nullptr) {
    index = Append(Op::kUnsignedShr, Type::kInt,
                   {Load({Cell::kInt, object, sizeof(uint32_t)}),
                    graph().Int(heap::Header::kClassShift - kHalf)});
  }
  return index;
}

Node* Rewriter::LoadClassOf(Node* object) {
  Node* index = IndexOfClassOf(object);
  Node*& klass = loaded_classes.Of(object).klass;
  if (klass == nullptr) {
    klass = Load({.cell = Cell::kLong,
                  .base = LoadFromThread(layout.thread.class_table),
                  .index = index});
  }
  return klass;
}

Block* Rewriter::StepAsideIf(const Test& test) {
  const bool was_aside = block()->is_aside;
  const Fork fork = BranchAsIs(test, kSeldom);
  fork.if_true->is_aside = true;
  fork.if_false->is_aside = was_aside;
  Enter(fork.if_false);
  return fork.if_true;
}

void Rewriter::JoinAside(std::initializer_list<Block*> blocks) {
  Block* meeting = graph().NewBlock(0);
  meeting->is_aside = true;
  for (Block* block : blocks) {
    meeting->frequency += block->frequency;
    Enter(block);
    Goto(meeting);
  }
  Enter(meeting);
}

Node* Rewriter::CallStub(Entry entry, Type type,
                         std::initializer_list<Node*> inputs) {
  Node* call = Append(Op::kCallStub, type, inputs);
  call->imm = static_cast<int64_t>(entry);
  return call;
}

Node* Rewriter::CallAside(Entry entry, Type type, std::span<Node* const> inputs,
                          FrameState* state) {
  Node* call = Append(graph().NewNode(Op::kCallAside, type, inputs));
  call->imm = static_cast<int64_t>(entry);
  call->state = state;
  return call;
}

}  // namespace tenon::jit::lowering
