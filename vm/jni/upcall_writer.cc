// An upcall's stub serves a thread that is attached, safe, not alerted, and has
// room on its stack, no pending exception and the standard floating-point mode.
// Until it knows all that, it leaves the arguments and r10 as they came.

#include "vm/jni/upcall_writer.h"

#include <array>
#include <cstddef>

#include "base/check.h"
#include "base/float_mode.h"
#include "vm/core/current_thread.h"
#include "vm/core/stubs.h"
#include "vm/jni/c_call.h"
#include "vm/jni/references.h"
#include "xbyak/xbyak.h"

namespace tenon::vm::jni {
namespace {

using Xbyak::Label;
using Xbyak::Reg64;
using Xbyak::RegExp;

constexpr int kSlot = sizeof(Slot);

// The frame, from rbp. The thread is in rbx.
constexpr int kSavedRbx = -kSlot;
constexpr int kSseMode = kSavedRbx - 4;
constexpr int kX87Mode = kSseMode - 4;
constexpr int kKept = kX87Mode - kSlot;  // Across a call of C++.
constexpr int kResultBuffer = kKept - kSlot - int{kResultBufferSize};
constexpr int kStackWords = 2 * kSlot;
static_assert(kResultBuffer % 16 == 0);

uint64_t HandleOf(const UpcallTarget* target) {
  return PlaceOf<Root>(static_cast<jobject>(target->handle))->Get().bits();
}

class UpcallWriter : public Xbyak::CodeGenerator {
 public:
  UpcallWriter(const CallShape& shape, bool needs_fence,
               std::span<uint8_t> room)
      : CodeGenerator(room.size(), room.data()),
        upcall_(std::get<CallShape::Upcall>(shape.linkage)) {
    setDefaultJmpNEAR(true);
    push(rbp);
    mov(rbp, rsp);
    push(rbx);
    lea(rsp, ptr[rbp + kResultBuffer]);
    CheckThread();
    CheckFloatMode();
    BecomeRunning(needs_fence);
    for (const auto [word, to] : shape.moves) PassArgument(word, to.slot);
    CallJava();
    BecomeSafe();
    GiveResult();
    ldmxcsr(ptr[rbp + kSseMode]);  // The caller's raised flags.
    Leave();
    ret();
    WriteRareCases();
  }

 private:
  static RegExp ThreadField(size_t offset) { return Xbyak::util::rbx + offset; }
  static RegExp Argument(uint8_t slot) {
    return ThreadField(offsetof(Thread, arguments) + slot * sizeof(Slot));
  }

  void SetState(Thread::State state) {
    mov(byte[ThreadField(offsetof(Thread, state))], static_cast<int>(state));
  }
  void JumpIfAlerted(const Label& label) {
    cmp(byte[ThreadField(offsetof(Thread, attendance.is_alerted))], 0);
    jne(label);
  }
  void JumpIfThrowing(const Label& label) {
    cmp(qword[ThreadField(offsetof(Thread, exception))], 0);
    jne(label);
  }
  void Leave() {
    mov(rbx, ptr[rbp + kSavedRbx]);
    leave();
  }

  void CheckThread() {
    mov(rax, OffsetOfCurrentThread());
    putSeg(fs);
    mov(rbx, ptr[rax]);
    test(rbx, rbx);
    jz(general_);
    cmp(byte[ThreadField(offsetof(Thread, state))],
        static_cast<int>(Thread::State::kSafe));
    jne(general_);
    cmp(rsp, ptr[ThreadField(offsetof(Thread, stack_limit))]);
    jbe(general_);
  }

  void CheckFloatMode() {
    stmxcsr(ptr[rbp + kSseMode]);
    fnstcw(ptr[rbp + kX87Mode]);
    mov(eax, ptr[rbp + kSseMode]);
    and_(eax, ~FloatMode::kRaisedFlags);
    cmp(eax, FloatMode::kStandardSse);
    jne(general_);
    movzx(eax, word[rbp + kX87Mode]);
    cmp(eax, FloatMode::kStandardX87);
    jne(general_);
  }

  void BecomeRunning(bool needs_fence) {
    SetState(Thread::State::kRunning);
    if (needs_fence) {
      lock();
      or_(dword[rsp], 0);
    }
    JumpIfAlerted(safe_again_);
    JumpIfThrowing(safe_again_);
  }

  void PassArgument(size_t from, uint8_t slot) {
    const std::array<Reg64, kFirstVectorWord> integers = {rdi, rsi, rdx,
                                                          rcx, r8,  r9};
    if (from < kFirstVectorWord) {
      mov(ptr[Argument(slot)], integers[from]);
    } else if (from < kFirstStackWord) {
      movq(ptr[Argument(slot)],
           Xbyak::Xmm(static_cast<int>(from - kFirstVectorWord)));
    } else {
      mov(rax, ptr[rbp + kStackWords + (from - kFirstStackWord) * kSlot]);
      mov(ptr[Argument(slot)], rax);
    }
  }

  // The callee may free the cell and the target.
  void CallJava() {
    if (upcall_.result_buffer) {
      xorps(xmm0, xmm0);
      movaps(ptr[rsp], xmm0);
      movaps(ptr[rsp + SizeInBuffer(/*is_vector=*/true)], xmm0);
      mov(ptr[Argument(*upcall_.result_buffer)], rsp);
    }
    mov(rdi, ptr[r10 + offsetof(UpcallCell, target)]);
    mov(rax, ptr[rdi + offsetof(UpcallTarget, invoker)]);
    mov(ptr[rbp + kKept], rax);
    call(HandleOf);
    mov(ptr[Argument(0)], rax);
    mov(rdi, rbx);
    mov(rsi, ptr[rbp + kKept]);
    call(tenon_call_java);
    JumpIfThrowing(has_thrown_);
  }

  void BecomeSafe() {
    SetState(Thread::State::kSafe);
    JumpIfAlerted(is_awaited_);
    L(has_announced_);
  }

  // Of each kind of register, a result takes the first and then the second.
  void GiveResult() {
    const auto [first_is_vector, second_is_vector] = upcall_.is_result_vector;
    if (!upcall_.result_buffer) {
      if (first_is_vector) movq(xmm0, rax);
      return;
    }
    const auto load = [this](size_t offset, bool to_vector, bool is_second) {
      if (to_vector) {
        movq(is_second ? xmm1 : xmm0, ptr[rsp + offset]);
      } else {
        mov(is_second ? rdx : rax, ptr[rsp + offset]);
      }
    };
    load(0, first_is_vector, false);
    load(SizeInBuffer(first_is_vector), second_is_vector,
         first_is_vector == second_is_vector);
  }

  void WriteRareCases() {
    // The general way answers the alert, so nobody waits for this thread in
    // vain.
    L(safe_again_);
    SetState(Thread::State::kSafe);
    L(general_);
    Leave();
    jmp(upcall_.general_entry.As<const void>());

    L(is_awaited_);
    mov(ptr[rbp + kKept], rax);
    call(AnnounceSafety);
    mov(rax, ptr[rbp + kKept]);
    jmp(has_announced_);

    L(has_thrown_);
    mov(rdi, rbx);
    call(DieOfExceptionInUpcall);
  }

  static void AnnounceSafety() { Thread::AnnounceSafety(); }

  const CallShape::Upcall& upcall_;
  Label general_;
  Label safe_again_;
  Label is_awaited_;
  Label has_announced_;
  Label has_thrown_;
};

}  // namespace

Bytes WriteUpcallStub(const CallShape& shape, bool needs_fence,
                      std::span<uint8_t> room) {
  return Bytes(UpcallWriter(shape, needs_fence, room).getSize());
}

void DieOfExceptionInUpcall(Thread& thread) {
  Fatal("an upcall cannot pass %s on to native code",
        thread.exception.klass()->ExternalName().c_str());
}

}  // namespace tenon::vm::jni
