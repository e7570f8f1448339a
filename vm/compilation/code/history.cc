#include "vm/compilation/code/history.h"

#include <optional>

#include "vm/core/method_code.h"

namespace tenon::vm::compiler {

History& History::Of(MethodCode& code) {
  void* history = code.compiler_data;
  if (history == nullptr) {
    void* fresh = ArenaOf(*code.method).New<History>();
    if (code.compiler_data.compare_exchange_strong(history, fresh)) {
      history = fresh;
    }
  }
  return *static_cast<History*>(history);
}

Code* CurrentCodeOf(const MethodCode& code,
                    std::optional<jit::LoopEntry> loop_entry) {
  const History* history = History::IfAny(code);
  Code* found = history != nullptr ? history->newest.load() : nullptr;
  while (found != nullptr && found->loop_entry != loop_entry) {
    found = found->older;
  }
  return found != nullptr && !found->is_retired ? found : nullptr;
}

bool WasRefused(const MethodCode& code) {
  const History* history = History::IfAny(code);
  return history != nullptr && history->is_refused;
}

}  // namespace tenon::vm::compiler
