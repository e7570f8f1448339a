// The IR's text form, for dumps and for tests. docs/compiler.md has the
// grammar.

#ifndef TENON_JIT_IR_TEXT_H_
#define TENON_JIT_IR_TEXT_H_

#include <string>
#include <string_view>

#include "jit/handles.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

// Gives handles names that people can read.
class Names {
 public:
  virtual ~Names() = default;
  virtual std::string NameOf(ClassHandle handle) = 0;
  virtual std::string NameOf(MethodHandle handle) = 0;
};

// Without `names`, handles are numbers and the text can be parsed again.
std::string PrintGraph(const Graph& graph, Names* names = nullptr);

// Fills an empty graph. Returns what is wrong with the text, or nothing.
std::string ParseGraph(std::string_view text, Graph& graph);

std::string_view NameOf(Trap trap);

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_TEXT_H_
