// Where every trampoline leads, with its cell in r10. It lays the argument
// registers out as the Registers of upcalls.cc, and returns the results there.

  .intel_syntax noprefix
  .text
  .p2align 4
  .globl tenon_upcall_entry
  .hidden tenon_upcall_entry
  .type tenon_upcall_entry, @function
tenon_upcall_entry:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  sub rsp, 18 * 8
  .set .Lword, 0
.irp reg, rdi, rsi, rdx, rcx, r8, r9
  mov [rsp + .Lword * 8], \reg
  .set .Lword, .Lword + 1
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq qword ptr [rsp + (6 + \n) * 8], xmm\n
.endr
  mov rdi, [r10 + 8]
  mov rsi, rsp
  lea rdx, [rbp + 16]
  call tenon_upcall
  mov rax, [rsp + 14 * 8]
  mov rdx, [rsp + 15 * 8]
  movq xmm0, qword ptr [rsp + 16 * 8]
  movq xmm1, qword ptr [rsp + 17 * 8]
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size tenon_upcall_entry, . - tenon_upcall_entry

  .section .note.GNU-stack, "", @progbits
