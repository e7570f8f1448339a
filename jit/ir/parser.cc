#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_map>
#include <utility>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/words.h"

namespace tenon::jit {
namespace {

// Reads line by line. Words are separated by spaces, and `;` starts a comment.
class Parser {
 public:
  explicit Parser(Graph& graph) : graph_(graph) {}

  std::string Parse(std::string_view text) && {
    while (!text.empty() && error_.empty()) {
      ++line_number_;
      line_ = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line_.size() + 1));
      line_ = line_.substr(0, line_.find(';'));
      Advance();
      if (word_.ends_with(':')) {
        ParseBlockHeading();
      } else if (!word_.empty()) {
        ParseNode();
      }
      if (!word_.empty()) Fail("unexpected", word_);
    }
    for (const auto& [name, node] : values_) {
      if (node->block == nullptr) Fail("no definition of", name);
    }
    for (const auto& [name, block] : blocks_) {
      if (block->nodes.empty()) Fail("no definition of", name);
    }
    return std::move(error_);
  }

 private:
  void Fail(std::string_view problem, std::string_view word) {
    if (!error_.empty()) return;
    error_ = "line " + std::to_string(line_number_) + ": " +
             std::string(problem) + " '" + std::string(word) + "'";
  }

  // Returns the current word and moves to the next.
  std::string_view Advance() {
    line_.remove_prefix(std::min(line_.size(), line_.find_first_not_of(' ')));
    const std::string_view next = line_.substr(0, line_.find(' '));
    line_.remove_prefix(next.size());
    return std::exchange(word_, next);
  }

  bool Accept(std::string_view word) {
    if (word_ != word) return false;
    Advance();
    return true;
  }

  bool AcceptPrefix(std::string_view prefix) {
    if (!word_.starts_with(prefix)) return false;
    word_.remove_prefix(prefix.size());
    return true;
  }

  template <typename Enum>
  Enum ParseWord(words::List list) {
    const std::string_view word = Advance();
    const auto found = std::ranges::find(list, word);
    if (found != list.end()) return static_cast<Enum>(found - list.begin());
    Fail("unknown word", word);
    return Enum{};
  }

  template <typename Number>
  Number ParseNumber(size_t suffix_length = 0) {
    const std::string_view word = Advance();
    const char* end = word.end() - suffix_length;
    Number number{};
    const auto result = std::from_chars(word.begin(), end, number);
    if (result.ec != std::errc() || result.ptr != end) Fail("bad number", word);
    return number;
  }

  Block* BlockNamed(std::string_view name) {
    Block*& block = blocks_[name];
    if (block == nullptr) block = graph_.zone().New<Block>(&graph_.zone());
    return block;
  }

  Node* ValueNamed(std::string_view name) {
    Node*& node = values_[name];
    if (node == nullptr) node = graph_.NewNode(Op::kPhi, Type::kVoid);
    return node;
  }

  Node* ParseValue() {
    if (Accept("null")) return graph_.Null();
    if (Accept("thread")) return graph_.Thread();
    constexpr std::pair<Op, Type> kHandles[] = {
        {Op::kObject, Type::kRef},  {Op::kClass, Type::kLong},
        {Op::kMethod, Type::kLong}, {Op::kClassIndex, Type::kInt},
        {Op::kHeader, Type::kLong}, {Op::kSelector, Type::kLong},
        {Op::kVirtual, Type::kRef}};
    for (const auto& [op, type] : kHandles) {
      if (AcceptPrefix(words::kOps[static_cast<size_t>(op)] +
                       std::string("#"))) {
        return graph_.Floating(op, type, ParseNumber<int64_t>());
      }
    }
    if (word_.starts_with('v')) return ValueNamed(Advance());
    if (word_.ends_with('L')) return graph_.Long(ParseNumber<int64_t>(1));
    if (word_.ends_with('F')) return graph_.Float(ParseNumber<float>(1));
    if (word_.ends_with('D')) return graph_.Double(ParseNumber<double>(1));
    return graph_.Int(ParseNumber<int32_t>());
  }

  FrameState* ParseState() {
    auto* state = graph_.zone().New<FrameState>();
    if (!AcceptPrefix("method#")) Fail("expected a method at", word_);
    state->method = MethodHandle{ParseNumber<uintptr_t>()};
    state->bci = ParseNumber<uint16_t>();
    state->resume = ParseWord<Resume>(words::kResumes);
    if (Accept("locks")) state->lock_count = ParseNumber<uint16_t>();
    state->has_handler = Accept("handler");
    state->has_extra_lock = Accept("extra_lock");
    std::vector<Node*> values;
    bool in_stack = false;
    while (!Accept("]") && error_.empty()) {
      in_stack |= Accept("|");
      values.push_back(Accept("_") ? nullptr : ParseValue());
      if (!in_stack) ++state->local_count;
    }
    state->values = graph_.zone().Copy<Node*>(values);
    return state;
  }

  VirtualObject ParseVirtualObject() {
    VirtualObject object = {.name = ParseValue(), .klass = ParseValue()};
    object.is_box = Accept("box");
    if (Accept("length")) object.length = ParseNumber<int32_t>();
    std::vector<VirtualObject::Field> fields;
    while (word_ != "}" && error_.empty()) {
      const auto cell = ParseWord<Cell>(words::kCells);
      if (!AcceptPrefix("#")) Fail("expected an offset at", word_);
      fields.push_back({ParseNumber<int32_t>(), cell, ParseValue()});
    }
    object.fields = graph_.zone().Copy<VirtualObject::Field>(fields);
    return object;
  }

  Virtuals* ParseVirtuals() {
    std::vector<VirtualObject> objects;
    std::vector<ElidedLock> locks;
    while (Accept("{")) {
      if (Accept("lock")) {
        locks.push_back({ParseValue(), ParseNumber<uint32_t>()});
      } else {
        objects.push_back(ParseVirtualObject());
      }
      if (!Accept("}")) Fail("expected } at", word_);
    }
    Zone& zone = graph_.zone();
    return zone.New<Virtuals>(Virtuals{zone.Copy<VirtualObject>(objects),
                                       zone.Copy<ElidedLock>(locks)});
  }

  void ParseBlockHeading() {
    const std::string_view heading = Advance();
    block_ = BlockNamed(heading.substr(0, heading.size() - 1));
    block_->id = static_cast<uint32_t>(graph_.blocks().size());
    graph_.blocks().push_back(block_);
    if (AcceptPrefix("*")) block_->frequency = ParseNumber<float>();
    block_->is_aside = Accept("aside");
    if (!Accept("<-")) return;
    while (!word_.empty()) {
      block_->predecessors.push_back(BlockNamed(Advance()));
    }
  }

  void ParseSuccessors() {
    while (word_.starts_with('b')) {
      block_->successors.push_back(BlockNamed(Advance()));
    }
    if (!Accept("cases")) return;
    std::vector<uint32_t> cases;
    while (!word_.empty()) cases.push_back(ParseNumber<uint32_t>());
    block_->cases = graph_.zone().Copy<uint32_t>(cases);
  }

  bool AtValue() const {
    return !word_.empty() && word_ != "->" && word_ != "[" &&
           !word_.starts_with('#') && !word_.starts_with('+');
  }

  void ParseNode() {
    if (block_ == nullptr) return Fail("expected a block before", word_);
    Node* node = nullptr;
    if (word_.starts_with('v')) {
      if (ValueNamed(word_)->block != nullptr) {
        Fail("two definitions of", word_);
      }
      node = ValueNamed(Advance());
      if (!Accept("=")) Fail("expected = at", word_);
      node->type = ParseWord<Type>(words::kTypes);
    } else {
      node = graph_.NewNode(Op::kPhi, Type::kVoid);
    }
    if (word_ != "xor" && AcceptPrefix("x")) {
      node->lanes = ParseNumber<uint8_t>();
    }
    node->op = ParseWord<Op>(words::kOps);
    if (node->Has(kTests)) {
      node->condition = ParseWord<Condition>(words::kConditions);
    }
    if (words::HasCell(node->op) || node->IsVector()) {
      node->cell = ParseWord<Cell>(words::kCells);
    }
    if (node->Is(Op::kVectorBox) || node->Is(Op::kUnbox)) {
      graph_.NoteLastingVectors();
    }
    if (std::ranges::count(words::kOrderings, word_) != 0) {
      node->ordering = ParseWord<Ordering>(words::kOrderings);
    }
    while (AtValue()) graph_.AddInput(node, ParseValue());
    if (AcceptPrefix("#")) {
      const words::List list = words::ForImmediate(node->op);
      node->imm =
          list.empty() ? ParseNumber<int64_t>() : ParseWord<int64_t>(list);
    }
    while (AcceptPrefix("+")) node->flags |= 1 << ParseWord<int>(words::kFlags);
    for (FrameState** link = &node->state; Accept("[");
         link = &(*link)->caller) {
      *link = ParseState();
    }
    if (node->state != nullptr && word_ == "{") {
      node->state->virtuals = ParseVirtuals();
    }
    if (Accept("->")) ParseSuccessors();
    block_->Append(node);
  }

  Graph& graph_;
  std::unordered_map<std::string_view, Node*> values_;
  std::unordered_map<std::string_view, Block*> blocks_;
  Block* block_ = nullptr;
  int line_number_ = 0;
  std::string_view line_;  // What follows `word_`.
  std::string_view word_;
  std::string error_;
};

}  // namespace

std::string ParseGraph(std::string_view text, Graph& graph) {
  return Parser(graph).Parse(text);
}

}  // namespace tenon::jit
