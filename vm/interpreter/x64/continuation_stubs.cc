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
  Label start;
  Label finish;
  Label unmounted;

  align(kCacheLineSize);
  Define("tenon_yield_entry");
  LoadAddress(rax, "tenon_yield");
  jmp(call_runtime_);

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
  mov(ptr[ThreadField(offsetof(Thread, exit_frame))], rsp);
  sub(rsp, sizeof(Mount));
  and_(rsp, kAlignStack);
  mov(rsi, rsp);
  push(0);
  push(rbp);
  mov(rbp, rsp);
  add(rsp, Frame::kOuterExitOffset + kSlot);
  push(r13);
  static_assert(Frame::kOuterExitOffset % kAlignStack == 0);
  mov(rdi, r15);
  LoadAddress(rax, "tenon_mount");
  call(rax);
  test(rax, rax);
  jnz(start, T_SHORT);
  test(rdx, rdx);
  jz(unmounted, T_SHORT);
  mov(rdi, r15);
  mov(rsi, rdx);
  xor_(edx, edx);
  jmp(resume_frames_);

  L(start);
  mov(rbx, rax);
  mov(edi, ptr[r14]);
  xor_(esi, esi);
  jmp(call_from_entry_frame_);

  // The thread's exit frame is this stub's again.
  L(leave_continuation_);
  cmp(byte[mount + offsetof(Mount, has_left)], 0);
  je(finish, T_SHORT);
  L(unmounted);
  mov(rcx, ptr[mount + offsetof(Mount, outer)]);
  mov(ptr[ThreadField(offsetof(Thread, mount))], rcx);
  mov(rbp, ptr[rbp]);
  leave();
  cmp(dword[exception], 0);
  jne(throw_pending_);
  ret();

  L(finish);
  and_(rsp, kAlignStack);
  mov(rdi, r15);
  mov(rsi, rax);
  LoadAddress(rax, "tenon_run_frozen_frames");
  call(rax);
  jmp(unmounted);
}

}  // namespace tenon::vm
