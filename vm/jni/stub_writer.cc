// A JNI stub builds the frame that tenon_native_entry does, but fills only the
// slots that hold references. Below it lies an exit frame that no call has
// made: its return address only tells the stack walker that the frame is a
// native one. A downcall keeps no reference and is hidden, so it has only an
// exit frame.
//
// Java keeps nothing in a register across a call, so those that C preserves are
// free. A JNI stub has the Mark of the caller's local references in r13 and
// r14, and a downcall its buffers for the result and for errno. rbx has a copy
// of the frame pointer: C saves rbp in memory, and a stack pointer that came
// from there would make each call wait for the last.

#include "vm/jni/stub_writer.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <deque>
#include <functional>
#include <vector>

#include "base/check.h"
#include "heap/header.h"
#include "vm/core/frame.h"
#include "vm/core/stubs.h"
#include "vm/jni/c_call.h"
#include "vm/jni/environment.h"
#include "vm/jni/upcall_writer.h"
#include "vm/locks/monitors.h"
#include "xbyak/xbyak.h"

namespace tenon::vm::jni {
namespace {

using Mark = LocalReferences::Mark;
using Xbyak::Label;
using Xbyak::Reg64;
using Xbyak::RegExp;

constexpr int kSlot = sizeof(Slot);
constexpr int kLockEntry = sizeof(LockStack::Entry);
constexpr int kAlignStack = -16;

// Java's first slots travel in the registers of C's first words.
Reg64 ArgumentRegister(size_t index) {
  constexpr std::array<int, kFirstVectorWord> kWords = {
      Reg64::RDI, Reg64::RSI, Reg64::RDX, Reg64::RCX, Reg64::R8, Reg64::R9};
  return Reg64(kWords[index]);
}

RegExp ThreadField(size_t offset) { return Xbyak::util::r15 + offset; }

// What the slow paths call.
void Poll(Thread& thread) {
  if (thread.attendance.is_alerted) thread.Answer();
}
uint64_t ResolveResult(jobject result) { return Resolve(result).bits(); }
uint64_t ClassToLock(const Method* method) {
  return MirrorOf(method->holder).bits();
}
void StoreErrno(void* buffer) { std::memcpy(buffer, &errno, sizeof(errno)); }

class StubWriter : public Xbyak::CodeGenerator {
 public:
  StubWriter(const CallShape& shape, bool needs_fence, std::span<uint8_t> room)
      : CodeGenerator(room.size(), room.data()),
        shape_(shape),
        needs_fence_(needs_fence) {
    setDefaultJmpNEAR(true);
    if (const auto* jni = std::get_if<CallShape::Jni>(&shape.linkage)) {
      Write(*jni);
    } else {
      Write(std::get<CallShape::Downcall>(shape.linkage));
    }
    // One may add others.
    for (size_t done = 0; done < rare_cases_.size(); ++done) {
      auto& [label, write] = rare_cases_[done];
      L(label);
      write();
    }
  }

 private:
  void Write(const CallShape::Jni& jni) {
    // Where these lie in an Environment, from its ThreadExtension.
    const Environment& sample = Environment::Of(*Thread::Current());
    const Address extension(static_cast<const ThreadExtension*>(&sample));
    const RegExp env =
        rbx +
        (Address(static_cast<const JNIEnv*>(&sample)) - extension).count();
    const size_t mark_offset =
        (Address(&sample.locals.now()) - extension).count();
    const RegExp mark = rbx + mark_offset;

    Label& general = Rarely([this] { jmp(tenon_native_entry); });
    GiveUpIfAwaited(general);
    mov(r14, ptr[ThreadField(offsetof(Thread, extension))]);
    test(r14, r14);
    jz(general);
    if (jni.is_synchronized) Lock(jni.is_static, general);
    // These loads would be a cycle slower after the frame's stores.
    mov(rax, ptr[rbx + offsetof(Method, native_data)]);
    mov(r10, ptr[rax + offsetof(JniTarget, function)]);
    if (jni.is_static) mov(r13, ptr[rax + offsetof(JniTarget, receiver)]);
    BuildNativeFrame();
    mov(rbx, r14);
    if (!jni.is_static) mov(ptr[InFrame(0)], rdi);
    PassArguments();
    lea(rdi, ptr[env]);
    if (jni.is_static) {
      mov(rsi, r13);
    } else {
      lea(rsi, ptr[InFrame(0)]);
    }
    // LocalReferences::Enter: one store sets `first_reference` and `is_pushed`.
    static_assert(offsetof(Mark, references) == 0 &&
                  offsetof(Mark, holes) == kSlot &&
                  sizeof(Mark) == kSlot + kSlot);
    mov(r13, ptr[mark]);
    mov(r14, ptr[mark + kSlot]);
    mov(ptr[mark + sizeof(Mark::references)], r13d);
    SetState(Thread::State::kSafe);
    CallFunction();
    TakeResult();
    ReturnToJava([this, mark_offset, jni] {
      if (shape_.result_type == BasicType::kReference) ResolveReference();
      mov(rcx, ptr[ThreadField(offsetof(Thread, extension))]);
      mov(ptr[rcx + mark_offset], r13);
      mov(ptr[rcx + mark_offset + kSlot], r14);
      if (jni.is_synchronized) Unlock();
    });
  }

  void Write(const CallShape::Downcall& downcall) {
    const auto entry_point = static_cast<uint8_t>(shape_.slot_count - 1);
    const RegExp planned_entry = rax + offsetof(DowncallTarget, entry);
    lea(r10, ptr[rip + getCode()]);
    mov(rax, ptr[r12 + Fetch(entry_point, rax) * 8 + downcall.plan_offset]);
    cmp(r10, ptr[planned_entry]);
    jne(Rarely([this, planned_entry] { jmp(ptr[planned_entry]); }));
    if (!downcall.is_critical) {
      GiveUpIfAwaited(Rarely([this] { jmp(tenon_native_entry); }));
    }
    push(rbp);
    mov(rbp, rsp);
    MakeExitFrame();
    Load(r10, downcall.function);
    if (downcall.result_buffer) Load(r13, *downcall.result_buffer);
    if (downcall.errno_buffer) Load(r14, *downcall.errno_buffer);
    PassArguments();
    // A variadic function is told how many vector registers to save.
    mov(eax, CountWords(kFirstVectorWord, kFirstStackWord));
    if (!downcall.is_critical) SetState(Thread::State::kSafe);
    CallFunction();
    if (downcall.result_buffer) StoreResults(downcall.is_result_vector);
    TakeResult();
    if (downcall.errno_buffer) {
      CallKeepingResult(StoreErrno, [this] { mov(rdi, r14); });
    }
    if (downcall.is_critical) {
      LeaveFrame();
      ret();
    } else {
      ReturnToJava([] {});
    }
  }

  // Code that is put after all the rest.
  Label& Rarely(std::function<void()> write) {
    return rare_cases_.emplace_back(Label(), std::move(write)).first;
  }
  // Such code, which goes back to where `jump` has left off.
  void Detour(const std::function<void(Label&)>& jump,
              std::function<void()> write) {
    Label& back = rejoins_.emplace_back();
    jump(Rarely([this, &back, write = std::move(write)] {
      write();
      jmp(back);
    }));
    L(back);
  }

  // The frame and the arguments.

  RegExp InFrame(int slot) const {
    return rbp +
           (Frame::kNativeMethodOffset - (shape_.slot_count - slot) * kSlot);
  }

  bool IsInRegister(uint8_t slot) const {
    return slot < kFirstVectorWord && !is_spilled_[slot];
  }

  static RegExp InThread(uint8_t slot) {
    return ThreadField(offsetof(Thread, arguments) + slot * sizeof(Slot));
  }

  void LoadSlot(const Reg64& to, uint8_t slot) {
    if (!IsInRegister(slot)) {
      mov(to, ptr[InThread(slot)]);
    } else if (to != ArgumentRegister(slot)) {
      mov(to, ArgumentRegister(slot));
    }
  }

  // The slot's register if it is in one, and otherwise `spare`.
  Reg64 Fetch(uint8_t slot, const Reg64& spare) {
    if (IsInRegister(slot)) return ArgumentRegister(slot);
    LoadSlot(spare, slot);
    return spare;
  }

  // It may change r11, and rbx if it is a heap address.
  void Load(const Reg64& to, Source source) {
    switch (source.kind) {
      case Source::Kind::kBits:
        return LoadSlot(to, source.slot);
      case Source::Kind::kHandle:
        LoadSlot(to, source.slot);
        mov(ptr[InFrame(source.slot)], to);
        lea(r11, ptr[InFrame(source.slot)]);
        test(to, to);
        return cmovnz(to, r11);
      case Source::Kind::kHeapAddress: {
        const Reg64 array = Fetch(source.slot, rbx);
        lea(r11, ptr[r12 + array * 8]);
        test(array, array);
        cmovz(r11, array);
        return lea(to, ptr[r11 + Fetch(source.slot + 1, rbx)]);
      }
    }
  }

  // How many of the words from `first` to `end` the call needs.
  int CountWords(size_t first, size_t end) const {
    size_t count = 0;
    for (const auto [word, source] : shape_.moves) {
      if (word >= first && word < end) {
        count = std::max(count, word + 1 - first);
      }
    }
    return static_cast<int>(count);
  }

  void BuildNativeFrame() {
    push(rbp);
    mov(rbp, rsp);
    push(rbx);
    if (shape_.slot_count != 0) sub(rsp, shape_.slot_count * kSlot);
    lea(rax, ptr[rip + tenon_native_return]);
    push(rax);
    push(rbp);
    MakeExitFrame();
  }

  // Of the link that has just been pushed, with room for C's arguments below.
  void MakeExitFrame() {
    mov(ptr[ThreadField(offsetof(Thread, exit_frame))], rsp);
    if (const int words = CountWords(kFirstStackWord, kMostWords)) {
      sub(rsp, words * kSlot);
    }
    and_(rsp, kAlignStack);
  }

  void CallFunction() {
    mov(rbx, rbp);
    call(r10);
  }

  void LeaveFrame() {
    mov(rsp, rbx);
    pop(rbp);
  }

  void PassArguments() {
    std::vector<CallShape::Move> to_registers;
    for (const auto [word, source] : shape_.moves) {
      if (word < kFirstVectorWord) {
        to_registers.push_back({word, source});
        continue;
      }
      Reg64 value = rax;
      if (source.kind == Source::Kind::kBits) {
        value = Fetch(source.slot, rax);
      } else {
        Load(rax, source);
      }
      if (word < kFirstStackWord) {
        movq(Xbyak::Xmm(static_cast<int>(word - kFirstVectorWord)), value);
      } else {
        mov(ptr[rsp + (word - kFirstStackWord) * kSlot], value);
      }
    }
    PassInRegisters(std::move(to_registers));
  }

  // A register is filled once no other move reads the slot that came in it.
  void PassInRegisters(std::vector<CallShape::Move> moves) {
    const auto is_free = [&](const CallShape::Move& move) {
      return !IsInRegister(move.word) ||
             std::ranges::none_of(moves, [&](const CallShape::Move& other) {
               const auto [slot, kind] = other.source;
               return &other != &move && (slot == move.word ||
                                          (kind == Source::Kind::kHeapAddress &&
                                           slot + 1 == move.word));
             });
    };
    while (!moves.empty()) {
      auto next = std::ranges::find_if(moves, is_free);
      if (next == moves.end()) {
        next = moves.begin();
        mov(ptr[InThread(next->word)], ArgumentRegister(next->word));
        is_spilled_[next->word] = true;
      }
      Load(ArgumentRegister(next->word), next->source);
      moves.erase(next);
    }
  }

  // The thread's state.

  // The general way tells whoever waits for this thread that it is safe.
  void GiveUpIfAwaited(Label& general) {
    cmp(rsp, ptr[ThreadField(offsetof(Thread, stack_limit))]);
    jb(general);
  }

  void SetState(Thread::State state) {
    mov(byte[ThreadField(offsetof(Thread, state))], static_cast<int>(state));
  }

  // As ReturnFromC, and then `clean_up` and the return itself. All that is
  // written twice, so that the usual way has one test for alerts and
  // exceptions.
  void ReturnToJava(const std::function<void()>& clean_up) {
    const RegExp exception = ThreadField(offsetof(Thread, exception));
    SetState(Thread::State::kRunning);
    if (needs_fence_) {
      lock();
      or_(dword[rsp], 0);
    }
    movzx(ecx, byte[ThreadField(offsetof(Thread, attendance.is_alerted))]);
    or_(rcx, ptr[exception]);
    jnz(Rarely([this, clean_up, exception] {
      CallKeepingResult(Poll, [this] { mov(rdi, r15); });
      // A function that has thrown may return anything.
      xor_(ecx, ecx);
      cmp(rcx, ptr[exception]);
      cmovne(rax, rcx);
      clean_up();
      LeaveFrame();
      cmp(qword[exception], 0);
      jne(tenon_throw_pending);
      ret();
    }));
    clean_up();
    LeaveFrame();
    ret();
  }

  template <typename Function>
  void CallKeepingResult(Function* function,
                         const std::function<void()>& pass_arguments) {
    push(rax);
    push(rax);
    pass_arguments();
    call(function);
    pop(rax);
    pop(rax);
    movq(xmm0, rax);
  }

  // Results.

  // C leaves the bits above a narrow result unspecified. One in xmm0 stays
  // there too.
  void TakeResult() {
    switch (shape_.result_type) {
      case BasicType::kBoolean:
        test(al, al);
        setnz(al);
        return movzx(eax, al);
      case BasicType::kByte:
        return movsx(eax, al);
      case BasicType::kChar:
        return movzx(eax, ax);
      case BasicType::kShort:
        return movsx(eax, ax);
      case BasicType::kFloat:
      case BasicType::kDouble:
        return movq(rax, xmm0);
      default:
        return;
    }
  }

  // Of each kind of register, a result takes the first and then the second.
  void StoreResults(std::array<bool, 2> is_vector) {
    const auto store = [&](size_t offset, bool from_vector, bool is_second) {
      if (from_vector) {
        movq(ptr[r13 + offset], is_second ? xmm1 : xmm0);
      } else {
        mov(ptr[r13 + offset], is_second ? rdx : rax);
      }
    };
    store(0, is_vector[0], false);
    store(SizeInBuffer(is_vector[0]), is_vector[1],
          is_vector[0] == is_vector[1]);
  }

  void ResolveReference() {
    Label resolved;
    test(rax, rax);
    jz(resolved, T_SHORT);
    static_assert(static_cast<int>(ReferenceKind::kLocal) == 0);
    Detour(
        [this](Label& behind_barrier) {
          test(al, kReferenceKindMask);
          jnz(behind_barrier);
          mov(rax, ptr[rax]);
        },
        [this] {
          mov(rdi, rax);
          call(ResolveResult);
        });
    L(resolved);
  }

  // Locks, as docs/execution.md has them.

  static RegExp LocksTop() { return ThreadField(offsetof(Thread, locks.top)); }

  // It takes a lock that is free or is the thread's newest.
  void Lock(bool is_static, Label& general) {
    if (is_static) {
      LoadClassToLock();
    } else {
      mov(rax, rdi);
    }
    mov(r10, ptr[LocksTop()]);
    cmp(r10, ptr[ThreadField(offsetof(Thread, locks.end))]);
    je(general);
    const RegExp recursive = r10 + offsetof(LockStack::Entry, recursive);
    mov(dword[recursive], 0);
    Detour(
        [this](Label& held) {
          lock();
          bts(dword[r12 + rax * 8], heap::Header::kLockedBit);
          jc(held);
        },
        [this, &general, recursive] {
          cmp(r10, ptr[ThreadField(offsetof(Thread, locks.bottom))]);
          je(general);
          cmp(rax, ptr[r10 - kLockEntry + offsetof(LockStack::Entry, object)]);
          jne(general);
          mov(dword[recursive], 1);
        });
    mov(ptr[r10], rax);
    add(r10, kLockEntry);
    mov(ptr[LocksTop()], r10);
  }

  void LoadClassToLock() {
    const size_t live = std::min<size_t>(shape_.slot_count, kFirstVectorWord);
    for (size_t i = 0; i < live; ++i) push(ArgumentRegister(i));
    mov(r13, rsp);
    and_(rsp, kAlignStack);
    mov(rdi, rbx);
    call(ClassToLock);
    mov(rsp, r13);
    for (size_t i = live; i-- > 0;) pop(ArgumentRegister(i));
  }

  void Unlock() {
    Label unlocked;
    mov(rcx, ptr[LocksTop()]);
    sub(rcx, kLockEntry);
    mov(ptr[LocksTop()], rcx);
    cmp(dword[rcx + offsetof(LockStack::Entry, recursive)], 0);
    jne(unlocked, T_SHORT);
    mov(rsi, ptr[rcx + offsetof(LockStack::Entry, object)]);
    mov(ecx, -static_cast<int>(heap::Header::kLocked));
    lock();
    xadd(dword[r12 + rsi * 8], ecx);
    test(cl, heap::Header::kContended);
    Detour([this](Label& contended) { jnz(contended); },
           [this] {
             CallKeepingResult(WakeContender, [this] { mov(rdi, r15); });
           });
    L(unlocked);
  }

  const CallShape& shape_;
  const bool needs_fence_;
  std::bitset<kFirstVectorWord> is_spilled_;
  std::deque<std::pair<Label, std::function<void()>>> rare_cases_;
  std::deque<Label> rejoins_;
};

}  // namespace

Bytes WriteStub(const CallShape& shape, bool needs_fence,
                std::span<uint8_t> room) {
  Xbyak::ClearError();
  const Bytes size =
      std::holds_alternative<CallShape::Upcall>(shape.linkage)
          ? WriteUpcallStub(shape, needs_fence, room)
          : Bytes(StubWriter(shape, needs_fence, room).getSize());
  if (const int error = Xbyak::GetError(); error != 0) {
    Fatal("a stub between Java and C does not assemble: %s",
          Xbyak::ConvertErrorToString(error));
  }
  return size;
}

}  // namespace tenon::vm::jni
