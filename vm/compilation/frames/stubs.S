// The two ways from a compiled frame into deoptimization.cc.

  .intel_syntax noprefix
  .text

.macro stub name
  .p2align 4
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

// Called by a failed guard. Pushes the registers in the allocator's order, which
// makes them words of the frame.
stub tenon_deoptimize_at_trap
  pop r11
.irp reg, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  push \reg
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movq rax, xmm\n
  push rax
.endr
  push r11
  lea rax, [rip + tenon_replace_at_trap]
  jmp .Lreplace

// Returned to in place of an invalidated frame, with the callee's result in rax,
// or jumped to with an exception pending.
stub tenon_deoptimize_on_return
  mov rdx, rax
  lea rax, [rip + tenon_deoptimize_on_return]
  push rax
  lea rax, [rip + tenon_replace_on_return]
  // The frame's place of return is on the stack, so this makes an exit frame.
.Lreplace:
  push rbp
  mov rdi, r15
  mov rsi, rsp
  and rsp, -16
  call rax
  // rax is a Replacement: pc, fp, sp, rax, words, word_count.
  mov rsp, [rax + 16]
  mov rdi, rsp
  mov rsi, [rax + 32]
  mov rcx, [rax + 40]
  rep movsq
  mov rcx, [rax]
  mov rbp, [rax + 8]
  mov rax, [rax + 24]
  jmp rcx

  .section .note.GNU-stack, "", @progbits
