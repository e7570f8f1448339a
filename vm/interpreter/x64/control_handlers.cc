// Branches, switches, returns and invocations.

#include "jit/abi.h"
#include "vm/core/watch_protocol.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;

// Positions in a branch's profile.
constexpr int kTaken = 1;
constexpr int kNotTaken = 2;

constexpr size_t kProfileDistance = offsetof(MethodCode, profile_distance);

}  // namespace

void Generator::CountBranch(int taken_or_not) {
  Label& counted = NewLabel();
  mov(rcx, ptr[CodeField(kProfileDistance)]);
  inc(byte[r13 + rcx + taken_or_not]);
  jz(Rarely([this, taken_or_not, &counted] {
    const Xbyak::Address other =
        byte[r13 + rcx + (kTaken + kNotTaken - taken_or_not)];
    mov(byte[r13 + rcx + taken_or_not], 128);
    shr(other, 1);
    adc(other, 0);
    jmp(counted);
  }));
  L(counted);
}

void Generator::Branch() {
  Label backward;
  add(r13, rax);
  test(eax, eax);
  jle(backward, T_SHORT);
  Next(0);
  L(backward);
  cmp(rsp, ptr[ThreadField(offsetof(Thread, stack_limit))]);
  jbe(back_edge_);
  dec(dword[CodeField(offsetof(MethodCode, loop_budget))]);
  js(back_edge_);
  Next(0);
}

void Generator::BackEdge() {
  Label stay;
  L(back_edge_);
  CallRuntime("tenon_poll");
  cmp(dword[CodeField(offsetof(MethodCode, loop_budget))], 0);
  jns(stay);
  CallRuntime("tenon_loop_budget_spent");
  test(rax, rax);
  jz(stay);
  leave();
  jmp(rax);
  L(stay);
  Next(0);
}

void Generator::Branches() {
  using Jump = void (CodeGenerator::*)(const Label&, LabelType);
  const auto conditional = [this](Opcode opcode, Jump unless, int bits) {
    Label not_taken;
    Handle(opcode);
    pop(rdx);
    if (classfile::ShapeOf(opcode).pops == 2) {
      pop(rax);
      cmp(rax.changeBit(bits), rdx.changeBit(bits));
    } else {
      test(rdx.changeBit(bits), rdx.changeBit(bits));
    }
    (this->*unless)(not_taken, T_SHORT);
    movsx(rax, word[r13 + 1]);
    CountBranch(kTaken);
    Branch();
    L(not_taken);
    CountBranch(kNotTaken);
    Next(3);
  };
  // The opposites of eq, ne, lt, ge, gt and le.
  const std::array<Jump, 6> opposites = {
      &CodeGenerator::jne, &CodeGenerator::je,  &CodeGenerator::jge,
      &CodeGenerator::jl,  &CodeGenerator::jle, &CodeGenerator::jg};
  const auto family = [&](Opcode first, int count, int bits) {
    for (int i = 0; i < count; ++i) {
      conditional(static_cast<Opcode>(static_cast<int>(first) + i),
                  opposites[i], bits);
    }
  };
  family(Opcode::kIfeq, 6, 32);
  family(Opcode::kIfIcmpeq, 6, 32);
  family(Opcode::kIfAcmpeq, 2, 64);
  family(Opcode::kIfnull, 2, 64);

  for (const Opcode opcode :
       {Opcode::kGoto, Opcode::kGotoW, Opcode::kJsr, Opcode::kJsrW}) {
    const classfile::OpcodeShape shape = classfile::ShapeOf(opcode);
    Handle(opcode);
    if (shape.pushes != 0) {
      lea(rax, ptr[r13 + shape.length]);
      sub(rax, ptr[CodeField(offsetof(MethodCode, bytes))]);
      push(rax);
    }
    shape.length == 3 ? movsx(rax, word[r13 + 1]) : movsxd(rax, dword[r13 + 1]);
    Branch();
  }
  BackEdge();

  Handle(Opcode::kAthrow);
  pop(rax);
  CheckNotNull(rax);
  mov(ptr[ThreadField(offsetof(Thread, exception))], rax);
  SaveInstruction();
  call(throw_pending_);
}

void Generator::Switches() {
  // The key is in edx. rsi is first the default's offset, and then the chosen.
  const auto begin = [this](Opcode opcode) {
    Handle(opcode);
    pop(rdx);
    lea(rsi, ptr[r13 + 4]);
    and_(rsi, -4);
  };
  const auto read = [this](const Reg32& to, const RegExp& from) {
    mov(to, ptr[from]);
    bswap(to);
  };
  const auto finish = [&](Label& chosen) {
    L(chosen);
    mov(rcx, ptr[CodeField(kProfileDistance)]);
    add(byte[rsi + rcx], 1);
    sbb(byte[rsi + rcx], 0);
    read(eax, RegExp(rsi));
    cdqe();
    Branch();
  };

  Label in_table;
  begin(Opcode::kTableswitch);
  read(eax, rsi + 4);
  read(ecx, rsi + 8);
  sub(edx, eax);
  sub(ecx, eax);
  cmp(edx, ecx);
  ja(in_table);
  lea(rsi, ptr[rsi + rdx * 4 + 12]);
  finish(in_table);

  // A binary search of the pairs from edi up to ecx.
  Label search;
  Label looked_up;
  begin(Opcode::kLookupswitch);
  xor_(edi, edi);
  read(ecx, rsi + 4);
  L(search);
  cmp(edi, ecx);
  jae(looked_up);
  lea(r8d, ptr[rdi + rcx]);
  shr(r8d, 1);
  read(eax, rsi + r8 * 8 + 8);
  lea(r9d, ptr[r8 + 1]);
  cmp(edx, eax);
  cmovl(ecx, r8d);
  cmovg(edi, r9d);
  jne(search);
  lea(rsi, ptr[rsi + r8 * 8 + 12]);
  finish(looked_up);
}

void Generator::Returns() {
  const auto returns = [this](auto opcode, int slots, const Code& narrow) {
    Handle(opcode);
    for (int i = 0; i < slots; ++i) pop(rax);
    narrow();
    leave();
    ret();
  };
  returns(Opcode::kReturn, 0, [] {});
  returns(Opcode::kIreturn, 1, [] {});
  returns(Opcode::kLreturn, 2, [] {});
  Alias(Opcode::kAreturn, Opcode::kIreturn);
  Alias(Opcode::kDreturn, Opcode::kLreturn);
  returns(Quick::kReturnBoolean, 1, [this] { and_(eax, 1); });
  returns(Quick::kReturnByte, 1, [this] { movsx(eax, al); });
  returns(Quick::kReturnChar, 1, [this] { movzx(eax, ax); });
  returns(Quick::kReturnShort, 1, [this] { movsx(eax, ax); });

  Label& checked = NewLabel();
  Label& unusual = Rarely([this, &checked] {
    CallRuntime("tenon_check_return");
    jmp(checked);
  });
  Handle(Quick::kReturnChecked);
  cmp(byte[CodeField(offsetof(MethodCode, uses_locks))], 0);
  je(unusual);
  movzx(eax, byte[CodeField(offsetof(MethodCode, is_synchronized))]);
  cmp(rax, ptr[rbp + Frame::kLockCountOffset]);
  jne(unusual);
  test(eax, eax);
  jz(checked);
  UnlockNewest();
  L(checked);
  movzx(eax, byte[CodeField(offsetof(MethodCode, return_opcode))]);
  LoadAddress(rcx, "tenon_dispatch_table");  // A watcher has seen it already.
  jmp(ptr[rcx + rax * 8]);
}

void Generator::Invocation(Site::Kind kind, int result_slots, bool is_watched) {
  constexpr int kInRegisters = jit::abi::kArguments.size();
  const bool has_appendix =
      kind == Site::Kind::kDynamic || kind == Site::Kind::kHandle;
  SaveInstruction();
  LoadSite();
  movzx(r13d, word[rcx + offsetof(Site, argument_slots)]);
  if (has_appendix) {
    mov(rax, ptr[rcx + offsetof(Site, appendix)]);
    LoadReference(rax, RegExp(rax), barriers::kRootAccess);
    push(rax);
    inc(r13d);
  }

  Label& few = NewLabel();
  cmp(r13d, kInRegisters);
  ja(Rarely([this, &few] {
    Label more;
    L(more);
    dec(r13d);
    pop(qword[ThreadField(offsetof(Thread, arguments)) + r13 * kSlot]);
    cmp(r13d, kInRegisters);
    ja(more);
    jmp(few);
  }));
  L(few);
  // The popped arguments stay readable, in the red zone.
  lea(rsp, ptr[rsp + r13 * kSlot]);
  mov(rdi, ptr[rsp - kSlot]);
  if (kind != Site::Kind::kStatic && kind != Site::Kind::kDynamic) {
    test(rdi, rdi);
    jz(Rarely([this] {
      Resume();
      jmp(null_pointer_);
    }));
  }

  if (kind == Site::Kind::kVirtual || kind == Site::Kind::kInterface) {
    LoadClassIndex(eax, rdi);
    ProfileClass();
    LoadClassAt(rax);
  }
  if (kind == Site::Kind::kVirtual) {
    mov(edx, ptr[rcx + offsetof(Site, vtable_offset)]);
    mov(rbx, ptr[rax + rdx]);
  } else {
    mov(rbx, ptr[rcx + offsetof(Site, method)]);
  }
  // Loading registers that the callee has no use for is cheaper than counting.
  for (int i = 1; i < kInRegisters; ++i) {
    const int offset = (i + 1) * kSlot;
    mov(Reg64(jit::abi::kArguments[i]), ptr[rsp - offset]);
  }
  if (kind == Site::Kind::kInterface) SelectInterfaceMethod();
  if (is_watched) {
    call(watched_call_);
  } else {
    mov(rax, ptr[rbx + offsetof(Method, entry_offset)]);
    add(rax, ptr[ThreadField(offsetof(Thread, code_base))]);
    call(rax);
  }

  for (int i = 0; i < result_slots; ++i) push(rax);
  Resume();
  Next(3);
}

void Generator::Invocations() {
  Handle(Opcode::kInvokevirtual);
  CallRuntime("tenon_link_invocation");
  mov(eax, eax);
  CompareWatch(Thread::Watch::kNone);
  jne(Rarely([this] {
    mov(esi, static_cast<int>(watching::Reason::kLinked));
    mov(edx, eax);
    jmp(watch_);
  }));
  jmp(ptr[rbx + rax * 8]);
  for (const Opcode opcode :
       {Opcode::kInvokespecial, Opcode::kInvokestatic, Opcode::kInvokeinterface,
        Opcode::kInvokedynamic}) {
    Alias(opcode, Opcode::kInvokevirtual);
  }

  for (const auto& [opcode, kind] :
       {std::pair(Quick::kInvokeStatic, Site::Kind::kStatic),
        std::pair(Quick::kInvokeDirect, Site::Kind::kDirect),
        std::pair(Quick::kInvokeVirtual, Site::Kind::kVirtual),
        std::pair(Quick::kInvokeInterface, Site::Kind::kInterface),
        std::pair(Quick::kInvokeDynamic, Site::Kind::kDynamic),
        std::pair(Quick::kInvokeHandle, Site::Kind::kHandle)}) {
    for (int slots = 0; slots <= 2; ++slots) {
      Handle(WithResultSlots(opcode, slots));
      Invocation(kind, slots, /*is_watched=*/false);
      watched_invocations_[WithResultSlots(opcode, slots)] =
          &Rarely([this, kind, slots] {
            Invocation(kind, slots, /*is_watched=*/true);
          });
    }
  }
}

}  // namespace tenon::vm
