// Continuation.enterSpecial and doYield. vm/continuations/mounting.h has their
// C++.
//
// A switch of stacks leaves the processor's record of calls wrong, so that each
// return of a call that was under way is mispredicted. So enterSpecial keeps no
// call under way. It builds all that lies between Java and Java:
//
//   a native frame, and an exit frame
//   the Mount
//   an entry frame, with null for its return address

#include "vm/core/mount.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {

void Generator::ContinuationEntries() {
  constexpr int kAlignStack = -16;
  const RegExp mount = rbp + 2 * sizeof(Address);
  const RegExp exception = ThreadField(offsetof(Thread, exception));
  const RegExp exit_frame = ThreadField(offsetof(Thread, exit_frame));
  const auto call_with_thread = [this](const char* function) {
    mov(rdi, r15);
    LoadAddress(rax, function);
    call(rax);
  };
  const auto leave_mount = [&] {
    mov(rcx, ptr[mount + offsetof(Mount, outer)]);
    mov(ptr[ThreadField(offsetof(Thread, mount))], rcx);
    mov(rbp, ptr[rbp]);
    leave();
  };
  const auto return_unless_throwing = [&] {
    cmp(qword[exception], 0);
    jne(throw_pending_, T_NEAR);
    ret();
  };
  // After a switch, a jump is predicted and a return is not.
  const auto jump_back = [this] {
    pop(rcx);
    jmp(rcx);
  };
  Label stays;
  Label start;
  Label unmounted;

  align(kCacheLineSize);
  Define("tenon_yield_entry");
  push(rbp);
  mov(rbp, rsp);
  mov(ptr[exit_frame], rbp);
  and_(rsp, kAlignStack);
  call_with_thread("tenon_yield");
  test(eax, eax);
  jnz(stays, T_SHORT);
  mov(rbp, ptr[rbp]);  // The entry frame is the exit frame's caller now.
  leave_mount();
  jump_back();
  L(stays);
  leave();
  return_unless_throwing();

  align(kCacheLineSize);
  Define("tenon_enter_special_entry");
  push(rbp);
  mov(rbp, rsp);
  for (const Reg64& reg : {rbx, rdx, rsi, rdi}) push(reg);
  mov(r14, rsp);
  LoadAddress(rax, "tenon_native_return");
  push(rax);
  push(rbp);
  mov(r13, rsp);
  mov(ptr[exit_frame], rsp);
  sub(rsp, sizeof(Mount));
  and_(rsp, kAlignStack);
  mov(rsi, rsp);
  push(0);
  push(rbp);
  mov(rbp, rsp);
  add(rsp, Frame::kOuterExitOffset + kSlot);
  push(r13);
  static_assert(Frame::kOuterExitOffset % kAlignStack == 0);
  call_with_thread("tenon_mount");
  test(rax, rax);
  jnz(start, T_SHORT);
  test(rdx, rdx);
  jz(unmounted, T_NEAR);
  xor_(ebx, ebx);

  // Thaws rdx bytes, and gives their newest frame the result in rbx. They begin
  // with an exit frame, which this leaves as tenon_call_runtime would have.
  L(resume_frames_);
  sub(rsp, rdx);
  mov(rbp, rsp);
  mov(rsi, rsp);
  and_(rsp, kAlignStack);
  call_with_thread("tenon_thaw");
  leave();
  mov(rax, rbx);
  Resume();  // Only an interpreted frame cares.
  cmp(qword[exception], 0);
  jne(throw_pending_, T_NEAR);
  jump_back();

  L(start);
  mov(rbx, rax);
  mov(rdi, ptr[r14]);
  xor_(esi, esi);
  jmp(call_from_entry_frame_);

  // The thread's exit frame is this stub's again.
  L(leave_continuation_);
  cmp(byte[mount + offsetof(Mount, has_left)], 0);
  jne(unmounted, T_SHORT);
  push(qword[exit_frame]);
  mov(rbx, rax);
  call_with_thread("tenon_find_older_frames");
  mov(rdx, rax);
  test(rax, rax);
  jnz(resume_frames_);
  L(unmounted);
  leave_mount();
  return_unless_throwing();
}

}  // namespace tenon::vm
