#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/words.h"

namespace tenon::jit {
namespace {

template <typename Number>
std::string Digits(Number number) {
  char buffer[32];
  return {buffer, std::to_chars(buffer, std::end(buffer), number).ptr};
}

class Printer {
 public:
  Printer(const Graph& graph, Names* names)
      : graph_(graph), names_(names), numbers_(graph.node_count(), -1) {
    // Values are numbered afresh, so that equal graphs print alike.
    int next = 0;
    ForEachNode(graph, [&](const Node* node) {
      if (node->type != Type::kVoid) numbers_[node->id] = next++;
    });
  }

  std::string Print() && {
    for (const Block* block : graph_.blocks()) PrintBlock(block);
    return std::move(text_);
  }

 private:
  void Word(std::string_view word) { (text_ += ' ') += word; }

  template <typename Enum>
  void Word(words::List list, Enum value) {
    Word(list[static_cast<size_t>(value)]);
  }

  template <typename Handle>
  std::string HandleText(Handle handle) const {
    return names_ != nullptr ? names_->NameOf(handle)
                             : Digits(static_cast<uintptr_t>(handle));
  }

  static std::string ConstantText(const Node* node) {
    switch (node->type) {
      case Type::kLong:
        return Digits(node->imm) + 'L';
      case Type::kFloat:
        return Digits(std::bit_cast<float>(node->As<uint32_t>())) + 'F';
      case Type::kDouble:
        return Digits(std::bit_cast<double>(node->imm)) + 'D';
      case Type::kRef:
        return "null";
      default:
        return Digits(node->imm);
    }
  }

  std::string ValueText(const Node* node) const {
    if (node == nullptr) return "_";
    switch (node->op) {
      case Op::kConstant:
        return ConstantText(node);
      case Op::kObject:
        return "object#" + Digits(node->imm);
      case Op::kClass:
      case Op::kClassIndex:
      case Op::kHeader:
        return words::kOps[static_cast<size_t>(node->op)] +
               ('#' + HandleText(node->As<ClassHandle>()));
      case Op::kSelector:
        return "selector#" + Digits(node->imm);
      case Op::kMethod:
        return "method#" + HandleText(node->As<MethodHandle>());
      case Op::kVirtual:
        return "virtual#" + Digits(node->imm);
      case Op::kThread:
        return "thread";
      default:
        return 'v' + Digits(numbers_[node->id]);
    }
  }

  void PrintState(const FrameState* state) {
    Word("[ method#" + HandleText(state->method));
    Word(Digits(state->bci));
    Word(words::kResumes, state->resume);
    if (state->lock_count != 0) Word("locks " + Digits(state->lock_count));
    if (state->has_handler) Word("handler");
    if (state->has_extra_lock) Word("extra_lock");
    for (size_t i = 0; i < state->values.size(); ++i) {
      if (i == state->local_count) Word("|");
      Word(ValueText(state->values[i]));
    }
    Word("]");
  }

  void PrintVirtuals(const Virtuals& virtuals) {
    for (const VirtualObject& object : virtuals.objects) {
      Word("{ " + ValueText(object.name) + ' ' + ValueText(object.klass));
      if (object.is_box) Word("box");
      if (object.length != 0) Word("length " + Digits(object.length));
      for (const VirtualObject::Field& field : object.fields) {
        Word(words::kCells, field.cell);
        Word('#' + Digits(field.offset) + ' ' + ValueText(field.value));
      }
      Word("}");
    }
    for (const auto& [object, newer_locks] : virtuals.locks) {
      Word("{ lock " + ValueText(object) + ' ' + Digits(newer_locks) + " }");
    }
  }

  void PrintNode(const Node* node) {
    text_ += ' ';
    if (node->type != Type::kVoid) {
      Word(ValueText(node) + " =");
      Word(words::kTypes, node->type);
    }
    if (node->IsVector()) Word('x' + Digits(node->lanes));
    Word(words::kOps, node->op);
    if (node->Has(kTests)) Word(words::kConditions, node->condition);
    if (words::HasCell(node->op) || node->IsVector()) {
      Word(words::kCells, node->cell);
    }
    if (node->ordering != Ordering::kPlain) {
      Word(words::kOrderings, node->ordering);
    }
    for (const Node* input : node->inputs) Word(ValueText(input));
    if (const words::List list = words::ForImmediate(node->op); !list.empty()) {
      Word(std::string("#") + list[node->As<size_t>()]);
    } else if (node->imm != 0 || node->Is(Op::kParameter)) {
      Word('#' + Digits(node->imm));
    }
    for (size_t bit = 0; bit < std::size(words::kFlags); ++bit) {
      if ((node->flags >> bit & 1) != 0) {
        Word(std::string("+") + words::kFlags[bit]);
      }
    }
    for (const FrameState* s = node->state; s != nullptr; s = s->caller) {
      PrintState(s);
    }
    if (node->state != nullptr && node->state->virtuals != nullptr) {
      PrintVirtuals(*node->state->virtuals);
    }
    if (!node->Has(kTerminates)) text_ += '\n';
  }

  void PrintEdges(std::string_view arrow, const ZoneVector<Block*>& blocks) {
    if (!blocks.empty()) Word(arrow);
    for (const Block* block : blocks) Word('b' + Digits(block->id));
  }

  void PrintBlock(const Block* block) {
    text_ += 'b' + Digits(block->id) + ':';
    if (block->frequency != 1) Word('*' + Digits(block->frequency));
    if (block->is_aside) Word("aside");
    PrintEdges("<-", block->predecessors);
    text_ += '\n';
    for (const Node* phi : block->phis) PrintNode(phi);
    for (const Node* node : block->nodes) PrintNode(node);
    PrintEdges("->", block->successors);
    if (!block->cases.empty()) Word("cases");
    for (const uint32_t successor : block->cases) Word(Digits(successor));
    text_ += '\n';
  }

  const Graph& graph_;
  Names* names_;
  std::vector<int> numbers_;
  std::string text_;
};

}  // namespace

std::string PrintGraph(const Graph& graph, Names* names) {
  return Printer(graph, names).Print();
}

std::string_view NameOf(Trap trap) {
  return words::kTraps[static_cast<size_t>(trap)];
}

}  // namespace tenon::jit
