#include "vm/compilation/code/call_links.h"

#include <cstdint>
#include <vector>

#include "jit/code/compiled_method.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"

namespace tenon::vm::compiler {

void CallLinks::AddCallsIn(Code& caller) {
  for (const auto& [return_offset, datum] : caller.method().operands) {
    const Method* callee = Unwrap(jit::MethodHandle{datum.value});
    const Bytes stub = caller.CallTarget(return_offset) - caller.entry();
    calls_[callee].push_back(
        {&caller, return_offset, static_cast<uint32_t>(stub.count())});
    const MethodCode* source = callee->code;
    if (const Code* code =
            source != nullptr ? CurrentCodeOf(*source) : nullptr) {
      caller.SetCallTarget(return_offset, code->entry());
    }
  }
}

void CallLinks::RemoveCallsIn(FunctionRef<bool(Code*)> is_chosen) {
  for (auto& [callee, calls] : calls_) {
    std::erase_if(calls,
                  [&](const Call& call) { return is_chosen(call.caller); });
  }
  std::erase_if(calls_, [](const auto& entry) { return entry.second.empty(); });
}

void CallLinks::Point(const Method* callee, const Code* code) const {
  const auto found = calls_.find(callee);
  if (found == calls_.end()) return;
  for (const auto& [caller, return_offset, stub_offset] : found->second) {
    caller->SetCallTarget(
        return_offset,
        code != nullptr ? code->entry() : caller->entry() + Bytes(stub_offset));
  }
}

}  // namespace tenon::vm::compiler
