// The ways into and out of Java code. vm/core/stubs.h has their contracts.

#include <ranges>

#include "jit/abi.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/watch_protocol.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {
namespace {

using jit::abi::kArguments;

constexpr int kInRegisters = kArguments.size();
constexpr size_t kThreadArguments = offsetof(Thread, arguments);
constexpr int kAlignStack = -16;

}  // namespace

void Generator::MethodEntry(bool is_watched) {
  Label& prepared = NewLabel();
  Label& fits = NewLabel();
  Label& has_arguments = NewLabel();
  Label& counted = NewLabel();
  const RegExp frame_size = CodeField(offsetof(MethodCode, frame_size));
  const RegExp budget = CodeField(offsetof(MethodCode, call_budget));
  const RegExp stack_limit = ThreadField(offsetof(Thread, stack_limit));

  Define(is_watched ? "tenon_watched_entry" : "tenon_interpreter_entry");
  mov(r14, ptr[rbx + offsetof(Method, code)]);
  test(r14, r14);
  jz(Rarely([this, &prepared] {
    CallKeepingArguments("tenon_prepare", rbx, rbx);
    mov(r14, rax);
    jmp(prepared);
  }));
  L(prepared);

  // A frame may be larger than the slack, so the check comes before it. r10
  // stays below the limit if the reason was a request to stop.
  mov(eax, ptr[frame_size]);
  mov(r10, rsp);
  sub(r10, rax);
  cmp(r10, ptr[stack_limit]);
  jbe(Rarely([=, this, &fits] {
    cmp(r10, ptr[ThreadField(offsetof(Thread, overflow_limit))]);
    ja(fits);
    push(rbp);
    mov(ptr[ThreadField(offsetof(Thread, exit_frame))], rsp);
    CallKeepingArguments("tenon_may_use_reserve", rbx, r10);
    pop(rbp);
    test(al, al);
    LoadAddress(rax, "tenon_throw_stack_overflow");
    jz(call_runtime_);
    // This call is neither polled nor counted: compiled code would only send it
    // back here.
    mov(r10, -1);
    inc(dword[budget]);
    jmp(fits);
  }));
  L(fits);

  push(rbp);
  mov(rbp, rsp);
  mov(r13, ptr[CodeField(offsetof(MethodCode, bytes))]);
  push(r14);
  push(r13);
  push(0);
  for (int i = 0; i < kInRegisters; ++i) {
    mov(ptr[Local(i)], Reg64(kArguments[i]));
  }
  mov(eax, ptr[CodeField(offsetof(MethodCode, locals_size))]);
  sub(rsp, rax);
  movzx(ecx, byte[rbx + offsetof(Method, argument_slots)]);
  cmp(ecx, kInRegisters);
  ja(Rarely([this, &has_arguments] {
    Label more;
    L(more);
    dec(ecx);
    mov(rax, ptr[ThreadField(kThreadArguments) + rcx * kSlot]);
    mov(rdx, rcx);
    neg(rdx);
    mov(ptr[Local(0) + rdx * kSlot], rax);
    cmp(ecx, kInRegisters);
    ja(more);
    jmp(has_arguments);
  }));
  L(has_arguments);
  LoadDispatchTable();

  Label& interrupted = Rarely([=, this, &counted] {
    CallRuntime("tenon_poll");
    cmp(dword[budget], 0);
    jns(counted);
    CallRuntime("tenon_call_budget_spent");
    test(rax, rax);
    jz(counted);
    mov(rbx, rax);
    LoadArguments();
    leave();
    JumpToMethod();
  });
  dec(dword[budget]);
  js(interrupted);
  cmp(r10, ptr[stack_limit]);
  jbe(interrupted);
  L(counted);
  const auto begin = [this, is_watched] {
    if (!is_watched) return Next(0);
    mov(esi, static_cast<int>(watching::Reason::kEntered));
    jmp(watch_);
  };

  Label synchronized;
  cmp(byte[CodeField(offsetof(MethodCode, is_synchronized))], 0);
  jne(synchronized, T_SHORT);
  begin();

  Label has_object;
  L(synchronized);
  mov(rsi, ptr[Local(0)]);
  mov(rax, ptr[CodeField(offsetof(MethodCode, method))]);
  test(byte[rax + offsetof(Method, flags)], classfile::kAccStatic);
  jz(has_object);
  mov(rsi, ptr[rax + offsetof(Method, holder)]);
  LoadMirror(rsi);
  L(has_object);
  Lock();
  begin();
}

void Generator::LoadEntry() {
  Label& loaded = NewLabel();
  CompareWatch(Thread::Watch::kEverything);
  je(Rarely([this, &loaded] {
    LoadAddress(rax, "tenon_watched_call");
    jmp(loaded);
  }));
  mov(rax, ptr[rbx + offsetof(Method, entry_offset)]);
  add(rax, ptr[ThreadField(offsetof(Thread, code_base))]);
  L(loaded);
}

void Generator::JumpToMethod() {
  LoadEntry();
  jmp(rax);
}

void Generator::LoadArguments() {
  for (size_t i = 0; i < kArguments.size(); ++i) {
    mov(Reg64(kArguments[i]), ptr[ThreadField(kThreadArguments + i * kSlot)]);
  }
}

void Generator::CallKeepingArguments(const std::string& function,
                                     const Reg64& first, const Reg64& second) {
  for (const auto argument : kArguments) push(Reg64(argument));
  mov(rdi, first);
  mov(rsi, second);
  mov(r13, rsp);
  and_(rsp, kAlignStack);
  LoadAddress(rax, function);
  call(rax);
  mov(rsp, r13);
  for (const auto argument : std::views::reverse(kArguments)) {
    pop(Reg64(argument));
  }
}

void Generator::SelectInterfaceMethod() {
  using Map = ArenaMap<Selector, Method>;
  static_assert(sizeof(Map::Entry) == 2 * sizeof(void*));
  Label& probe = NewLabel();
  Label& selected = NewLabel();
  Label& miss = Rarely([this, &selected] {
    CallKeepingArguments("tenon_select", rax, rbx);
    mov(rbx, rax);
    jmp(selected);
  });
  const RegExp entry = r10 + r13 * 8 + sizeof(Map::Table);
  mov(r10, ptr[rax + offsetof(Class, selections)]);
  test(r10, r10);
  jz(miss);
  mov(r11d, ptr[rbx + offsetof(Selector, hash_code)]);
  L(probe);
  and_(r11d, ptr[r10 + offsetof(Map::Table, mask)]);
  lea(r13d, ptr[r11 + r11]);
  cmp(rbx, ptr[entry + offsetof(Map::Entry, key)]);
  jne(Rarely([=, this, &probe, &miss] {
    inc(r11d);
    cmp(qword[entry + offsetof(Map::Entry, key)], 0);
    jne(probe);
    jmp(miss);
  }));
  mov(rbx, ptr[entry + offsetof(Map::Entry, value)]);
  L(selected);
}

void Generator::NativeEntry(bool is_watched) {
  Label& few = NewLabel();
  align(kCacheLineSize);
  Define(is_watched ? "tenon_watched_native_entry" : "tenon_native_entry");
  push(rbp);
  mov(rbp, rsp);
  push(rbx);
  movzx(eax, byte[rbx + offsetof(Method, argument_slots)]);
  cmp(eax, kInRegisters);
  ja(Rarely([this, &few] {
    Label more;
    L(more);
    dec(eax);
    push(qword[ThreadField(kThreadArguments) + rax * kSlot]);
    cmp(eax, kInRegisters);
    ja(more);
    jmp(few);
  }));
  L(few);
  for (const auto argument : std::views::reverse(kArguments)) {
    push(Reg64(argument));
  }
  mov(rsi, rbx);
  mov(rdx, rsp);
  if (is_watched) {
    LoadAddress(rax, "tenon_call_watched_native");
    jmp(native_frame_built_);
    return;
  }
  mov(rax, ptr[rbx + offsetof(Method, native_function)]);
  test(rax, rax);
  jz(Rarely([this] {
    LoadAddress(rax, "tenon_bind_and_call");
    jmp(native_frame_built_);
  }));
  L(native_frame_built_);
  call(call_runtime_);
  Define("tenon_native_return");
  movq(xmm0, rax);
  leave();
  ret();
}

void Generator::InvokeBasic() {
  Define(has_wide_slots_ ? "tenon_wide_invoke_basic_entry"
                         : "tenon_invoke_basic_entry");
  LoadReference(rax, FieldOf(rdi, pinned::kMethodHandleForm));
  LoadReference(rax, FieldOf(rax, pinned::kLambdaFormEntry));
  mov(rbx, ptr[FieldOf(rax, pinned::kMemberTarget)]);
  JumpToMethod();
}

void Generator::MethodHandleEntries() {
  InvokeBasic();

  // Leaves the trailing MemberName in r14, and its method in rbx.
  const auto link_to = [this](const char* symbol, bool has_receiver) {
    Define(symbol);
    if (has_receiver) {
      test(rdi, rdi);
      jz(Rarely([this] {
        LoadAddress(rax, "tenon_throw_null_pointer");
        jmp(call_runtime_);
      }));
    }
    for (size_t i = 0; i < kArguments.size(); ++i) {
      mov(ptr[ThreadField(kThreadArguments + i * kSlot)], Reg64(kArguments[i]));
    }
    movzx(eax, byte[rbx + offsetof(Method, argument_slots)]);
    mov(r14, ptr[ThreadField(kThreadArguments - kSlot) + rax * kSlot]);
    mov(rbx, ptr[FieldOf(r14, pinned::kMemberTarget)]);
  };
  link_to("tenon_link_to_static_entry", /*has_receiver=*/false);
  JumpToMethod();
  link_to("tenon_link_to_special_entry", /*has_receiver=*/true);
  JumpToMethod();

  Label by_selector;
  Label selected;
  link_to("tenon_link_to_virtual_entry", /*has_receiver=*/true);
  mov(r14, ptr[FieldOf(r14, pinned::kMemberSelector)]);
  test(r14, r14);
  jnz(by_selector);
  movsxd(r10, dword[rbx + offsetof(Method, vtable_index)]);
  test(r10, r10);
  js(selected);
  LoadClassIndex(eax, rdi);
  LoadClassAt(rax);
  mov(rbx, ptr[rax + r10 * 8 + sizeof(Class)]);
  L(selected);
  JumpToMethod();

  L(by_selector);
  mov(rbx, r14);
  LoadClassIndex(eax, rdi);
  LoadClassAt(rax);
  SelectInterfaceMethod();
  JumpToMethod();
}

void Generator::IntrinsicEntries() {
  Define("tenon_square_root_entry");
  movq(xmm0, rdi);
  sqrtsd(xmm0, xmm0);
  movq(rax, xmm0);
  ret();
}

void Generator::SubtypeCheck() {
  Label secondary;
  Label crowded;
  Label scan;
  Label of_arrays;
  Label no;
  Label decided;
  align(kCacheLineSize);
  Define("tenon_is_subtype");
  L(is_subtype_);
  movzx(r11d, byte[r10 + offsetof(Class, depth)]);
  cmp(r11d, Class::kDisplaySize);
  jae(secondary, T_SHORT);
  cmp(r10, ptr[rax + r11 * 8 + offsetof(Class, display)]);
  ret();

  L(secondary);
  cmp(qword[r10 + offsetof(Class, component)], 0);
  jne(of_arrays, T_SHORT);
  const RegExp table = rax + offsetof(Class, secondary_table);
  mov(r11d, ptr[r10 + offsetof(Class, index)]);
  imul(r11d, ptr[table + offsetof(SupertypeTable, multiplier)]);
  shr(r11d, SupertypeTable::kShift);
  and_(r11d, ptr[table + offsetof(SupertypeTable, mask)]);
  shl(r11d, 2);
  add(r11, ptr[table + offsetof(SupertypeTable, slots)]);
  mov(r11d, ptr[r11]);
  cmp(r11d, SupertypeTable::kCrowded);
  je(crowded, T_SHORT);
  cmp(r11d, ptr[r10 + offsetof(Class, index)]);
  ret();

  L(crowded);
  mov(r11d, ptr[rax + offsetof(Class, secondary_count)]);
  mov(rax, ptr[rax + offsetof(Class, secondary_supers)]);
  L(scan);
  cmp(r10, ptr[rax + r11 * 8 - 8]);
  je(decided, T_SHORT);
  dec(r11d);
  jnz(scan);
  L(no);
  or_(r11d, 1);
  L(decided);
  ret();

  L(of_arrays);
  mov(r10, ptr[r10 + offsetof(Class, component)]);
  mov(rax, ptr[rax + offsetof(Class, component)]);
  test(rax, rax);
  jz(no);
  jmp(is_subtype_);
}

void Generator::SelectMethodKeepingRegisters() {
  using Map = ArenaMap<Selector, Method>;
  constexpr int kFloatRegisters = 16;
  const std::array<Reg64, 6> changed_by_c = {rcx, rdx, rsi, rdi, r8, r9};
  const RegExp entry = r11 + rcx * 8 + sizeof(Map::Table);
  Label probe;
  Label found;
  Label miss;
  align(kCacheLineSize);
  Define("tenon_select_method");
  mov(r11, ptr[rax + offsetof(Class, selections)]);
  test(r11, r11);
  jz(miss, T_SHORT);
  push(rcx);
  mov(ecx, ptr[r10 + offsetof(Selector, hash_code)]);
  L(probe);
  and_(ecx, ptr[r11 + offsetof(Map::Table, mask)]);
  add(ecx, ecx);
  cmp(r10, ptr[entry + offsetof(Map::Entry, key)]);
  je(found, T_SHORT);
  cmp(qword[entry + offsetof(Map::Entry, key)], 0);
  lea(ecx, ptr[rcx + 2]);
  Label absent;
  je(absent, T_SHORT);
  shr(ecx, 1);
  jmp(probe);
  L(found);
  mov(rax, ptr[entry + offsetof(Map::Entry, value)]);
  pop(rcx);
  ret();

  L(absent);
  pop(rcx);
  L(miss);
  for (const Reg64& reg : changed_by_c) push(reg);
  push(rbp);
  mov(rbp, rsp);
  sub(rsp, kFloatRegisters * kSlot);
  and_(rsp, kAlignStack);
  for (int i = 0; i < kFloatRegisters; ++i) {
    movsd(ptr[rsp + i * kSlot], Xbyak::Xmm(i));
  }
  mov(rdi, rax);
  mov(rsi, r10);
  LoadAddress(rax, "tenon_select");
  call(rax);
  for (int i = 0; i < kFloatRegisters; ++i) {
    movsd(Xbyak::Xmm(i), ptr[rsp + i * kSlot]);
  }
  leave();
  for (const Reg64& reg : std::views::reverse(changed_by_c)) pop(reg);
  ret();
}

// The runtime has a quicker search of a deep lock stack.
void Generator::FindRecentLock() {
  constexpr int kReach = 16 * sizeof(LockStack::Entry);
  Label older;
  Label no;
  Define("tenon_has_locked_lately");
  mov(r11, ptr[ThreadField(offsetof(Thread, locks.top))]);
  lea(r10, ptr[r11 - kReach]);
  cmp(r10, ptr[ThreadField(offsetof(Thread, locks.bottom))]);
  cmovl(r10, ptr[ThreadField(offsetof(Thread, locks.bottom))]);
  L(older);
  cmp(r11, r10);
  je(no, T_SHORT);
  sub(r11, sizeof(LockStack::Entry));
  cmp(rax, ptr[r11 + offsetof(LockStack::Entry, object)]);
  jne(older);
  ret();
  L(no);
  test(rax, rax);
  ret();
}

void Generator::RuntimeCalls() {
  const auto enter_exit_frame = [this] {
    push(rbp);
    mov(rbp, rsp);
    mov(ptr[ThreadField(offsetof(Thread, exit_frame))], rbp);
    and_(rsp, kAlignStack);
    mov(rdi, r15);
  };

  L(null_pointer_);
  CallRuntime("tenon_throw_null_pointer");

  align(kCacheLineSize);
  Define("tenon_call_runtime");
  L(call_runtime_);
  enter_exit_frame();
  call(rax);
  leave();
  cmp(qword[ThreadField(offsetof(Thread, exception))], 0);
  jne(throw_pending_, T_SHORT);
  ret();

  Define("tenon_throw_pending");
  L(throw_pending_);
  enter_exit_frame();
  sub(rsp, sizeof(Continuation));
  mov(rsi, rsp);
  LoadAddress(rax, "tenon_unwind");
  call(rax);
  mov(rcx, ptr[rsp + offsetof(Continuation, pc)]);
  mov(rbp, ptr[rsp + offsetof(Continuation, fp)]);
  mov(rax, ptr[rsp + offsetof(Continuation, rax)]);
  mov(rsp, ptr[rsp + offsetof(Continuation, sp)]);
  jmp(rcx);
}

void Generator::CallFromNative() {
  const std::array<Reg64, 5> preserved = {rbx, r12, r13, r14, r15};
  static_assert(Frame::kOuterExitOffset == -6 * kSlot);
  const RegExp exit_frame = ThreadField(offsetof(Thread, exit_frame));

  Define("tenon_call_java");
  push(rbp);
  mov(rbp, rsp);
  for (const Reg64& reg : preserved) push(reg);
  mov(r15, rdi);
  push(qword[exit_frame]);
  mov(r12, ptr[ThreadField(offsetof(Thread, heap_base))]);
  mov(rbx, rsi);
  LoadArguments();
  L(call_from_entry_frame_);
  LoadEntry();
  call(rax);
  Define("tenon_entry_return");
  lea(rsp, ptr[rbp + Frame::kOuterExitOffset]);
  pop(qword[exit_frame]);
  cmp(qword[rbp + sizeof(Address)], 0);
  je(leave_continuation_);
  for (const Reg64& reg : std::views::reverse(preserved)) pop(reg);
  pop(rbp);
  ret();
}

void Generator::FrameEntries() {
  Define("tenon_interpreter_catch");
  push(rax);
  Define("tenon_interpreter_resume");
  Resume();
  Next(0);

  Define("tenon_interpreter_resume_wide");
  push(rax);
  Define("tenon_interpreter_resume_single");
  push(rax);
  Define("tenon_interpreter_resume_void");
  Resume();
  Next(3);

  Define("tenon_interpreter_resume_throwing");
  call(throw_pending_);
}

}  // namespace tenon::vm
