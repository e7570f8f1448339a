// What a thread runs if a debugger watches it. See vm/interpreter/watching.h.

#include <cstddef>

#include "vm/core/watch_protocol.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {

void Generator::CompareWatch(Thread::Watch watch) {
  cmp(byte[ThreadField(offsetof(Thread, watch))], static_cast<int>(watch));
}

void Generator::Watching() {
  using watching::Step;
  static_assert(offsetof(Step, pops) == 4 && offsetof(Step, pushes) == 6);
  Label more;
  Label pushed;
  Label plain;
  Handle(watching::kTrap);
  Define("tenon_watch_instruction");
  mov(esi, static_cast<int>(watching::Reason::kReached));
  L(watch_);
  CallRuntime("tenon_watch");
  mov(rdx, rax);
  shr(rdx, 32);
  movzx(ecx, dx);
  lea(rsp, ptr[rsp + rcx * kSlot]);
  shr(edx, 16);
  xor_(ecx, ecx);
  L(more);
  cmp(ecx, edx);
  je(pushed);
  push(qword[ThreadField(offsetof(Thread, arguments)) + rcx * kSlot]);
  inc(ecx);
  jmp(more);
  L(pushed);

  mov(eax, eax);
  cmp(eax, Step::kDispatchAnew);
  je(Rarely([this] {
    Resume();
    Next(0);
  }));
  CompareWatch(Thread::Watch::kEverything);
  jne(plain);
  watched_invocations_[Quick::kInitObject] =
      watched_invocations_[Quick::kInvokeDirect];
  for (const auto& [opcode, variant] : watched_invocations_) {
    cmp(eax, static_cast<int>(opcode));
    je(*variant);
  }
  L(plain);
  LoadAddress(rcx, "tenon_dispatch_table");
  jmp(ptr[rcx + rax * 8]);
  WatchedCalls();
}

void Generator::WatchedCalls() {
  const Xbyak::Address kind = byte[rbx + offsetof(Method, kind)];
  Label bytecode;
  Label own_entry;
  Define("tenon_watched_call");
  L(watched_call_);
  cmp(kind, static_cast<int>(Method::Kind::kBytecode));
  je(bytecode);
  mov(rax, ptr[rbx + offsetof(Method, entry_offset)]);
  add(rax, ptr[ThreadField(offsetof(Thread, code_base))]);
  cmp(kind, static_cast<int>(Method::Kind::kNative));
  jne(own_entry);
  // A switch of stacks has to be made by its own stub.
  for (const char* stub : {"tenon_yield_entry", "tenon_enter_special_entry"}) {
    LoadAddress(r10, stub);
    cmp(rax, r10);
    je(own_entry);
  }
  NativeEntry(/*is_watched=*/true);
  L(own_entry);
  jmp(rax);
  L(bytecode);
  MethodEntry(/*is_watched=*/true);
}

}  // namespace tenon::vm
