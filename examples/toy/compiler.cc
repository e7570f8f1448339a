#include "examples/toy/compiler.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>

namespace toy {
namespace {

struct Primitive {
  std::string_view name;
  Op op;
  bool binary;
};
constexpr Primitive kPrimitives[] = {
    {"+", Op::kAdd, true},           {"-", Op::kSubtract, true},
    {"<", Op::kLess, true},          {"cons", Op::kCons, true},
    {"car", Op::kCar, false},        {"cdr", Op::kCdr, false},
    {"set-car!", Op::kSetCar, true}, {"set-cdr!", Op::kSetCdr, true},
    {"print", Op::kPrint, false},
};

// One pass, with no tree. After an error the source seems to have ended.
class Compiler {
 public:
  explicit Compiler(std::string_view source) : rest_(source) {
    if (rest_.starts_with("\uFEFF")) rest_.remove_prefix(3);
    Take();
  }

  Program Run() {
    while (!token_.empty()) Expression(0, false);
    Emit({Op::kHalt});
    return std::move(program_);
  }

 private:
  struct Function {
    int entry;
    int arity;
  };

  void Fail(std::string_view token, const char* problem) {
    if (program_.error.empty()) {
      program_.error =
          "line " + std::to_string(line_) + ": " +
          (token.empty() ? "the end" : "`" + std::string(token) + "`") + " " +
          problem;
    }
    token_ = rest_ = {};
  }

  // Returns the current token, and reads the next.
  std::string_view Take() {
    line_ = next_line_;
    for (bool comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
      comment =
          rest_[0] == ';' || (comment && rest_[0] != '\n' && rest_[0] != '\r');
      if (!comment && std::isspace(static_cast<uint8_t>(rest_[0])) == 0) break;
      if (rest_[0] == '\n') ++next_line_;
    }
    const std::string_view next =
        rest_.substr(0, std::max<size_t>(rest_.find_first_of(" \t\r\n;()"), 1));
    rest_.remove_prefix(next.size());
    return std::exchange(token_, next);
  }
  void Expect(std::string_view bracket) {
    const std::string_view token = Take();
    if (token == bracket) return;
    Fail(token, bracket == "(" ? "is not `(`" : "is not `)`");
  }
  bool AtClose() const { return token_.empty() || token_ == ")"; }

  int Here() const { return static_cast<int>(program_.code.size()); }
  int Emit(Instruction instruction) {
    program_.code.push_back(instruction);
    return Here() - 1;
  }
  void Land(int jump) { program_.code[jump].b = Here(); }

  // Returns the operand that has the value. It may use the slots from `free`
  // up. In `tail` position, the code returns the value from the function.
  int Expression(int free, bool tail) {
    const std::string_view token = Take();
    if (token != "(") return Finish(Atom(token), tail);
    if (++depth_ + free >= kMaxFrame) Fail(token, "is nested too deeply");
    const int result = Form(Take(), free, tail);
    --depth_;
    Expect(")");
    return result;
  }
  void ExpressionInto(int slot, bool tail) {
    const int value = Expression(slot, tail);
    if (value != slot && !tail) Emit({Op::kMove, slot, value});
  }
  int Finish(int value, bool tail) {
    if (tail) Emit({.op = Op::kReturn, .a = value});
    return value;
  }

  int Atom(std::string_view token) {
    const auto parameter = std::ranges::find(parameters_, token);
    if (parameter != parameters_.end()) {
      return static_cast<int>(parameter - parameters_.begin());
    }
    int32_t n = 0;
    const auto [end, error] = std::from_chars(token.begin(), token.end(), n);
    if (token != "nil" && (error != std::errc() || end != token.end())) {
      Fail(token, "is not a parameter, a 32-bit integer or nil");
    }
    program_.constants.push_back(token == "nil" ? Value{}
                                                : Value::OfInteger(n));
    return -static_cast<int>(program_.constants.size());
  }

  int Form(std::string_view head, int free, bool tail) {
    const auto* primitive =
        std::ranges::find(kPrimitives, head, &Primitive::name);
    if (primitive != std::end(kPrimitives)) {
      const int a = Expression(free, false);
      const int b = primitive->binary
                        ? Expression(a == free ? free + 1 : free, false)
                        : a;
      Emit({primitive->op, free, a, b});
      return Finish(free, tail);
    }
    if (head == "do") {
      Expression(free, false);
      return Expression(free, tail);
    }
    if (head == "if") {
      If(free, tail);
    } else if (head == "define" && depth_ == 1) {
      Define();
    } else {
      Call(head, free, tail);
    }
    return free;
  }

  void If(int free, bool tail) {
    const int to_else =
        Emit({.op = Op::kJumpUnless, .a = Expression(free, false)});
    ExpressionInto(free, tail);
    const int to_end = Emit({Op::kJump});
    Land(to_else);
    ExpressionInto(free, tail);
    Land(to_end);
  }

  void Define() {
    Expect("(");
    const std::string_view name = Take();
    while (!AtClose()) parameters_.push_back(Take());
    Expect(")");
    const int over = Emit({Op::kJump});
    const int arity = static_cast<int>(parameters_.size());
    functions_[name] = {Here(), arity};
    Expression(arity, true);
    Land(over);
    parameters_.clear();
  }

  void Call(std::string_view name, int free, bool tail) {
    if (!functions_.contains(name)) return Fail(name, "is not a function");
    const Function function = functions_[name];
    int count = 0;
    while (!AtClose()) ExpressionInto(free + count++, false);
    if (count != function.arity) {
      Fail(name, "has the wrong number of arguments");
    }
    if (free + count >= kMaxFrame) Fail(name, "has too many arguments");
    Emit({tail ? Op::kTailCall : Op::kCall, free, count, function.entry});
  }

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;  // That of the last token taken.
  int next_line_ = 1;
  int depth_ = 0;
  std::vector<std::string_view> parameters_;
  std::map<std::string_view, Function> functions_;
  Program program_;
};

}  // namespace

Program Compile(std::string_view source) { return Compiler(source).Run(); }

}  // namespace toy
