// Writes the interpreter and the stubs as an assembler file.
//
// While the interpreter runs, beyond docs/execution.md:
//   r13  the current instruction      r14  the MethodCode
//   rbx  Thread::dispatch_table       rsp  the top of the operand stack
// Slots are always read and written whole, so that stores forward to loads.
// r10 and r11 are the barriers' temporaries.

#ifndef TENON_VM_INTERPRETER_X64_GENERATOR_H_
#define TENON_VM_INTERPRETER_X64_GENERATOR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "barriers/access.h"
#include "barriers/x64_assembler.h"
#include "classfile/opcodes.h"
#include "vm/core/frame.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"
#include "vm/core/quick_opcodes.h"
#include "vm/core/thread.h"
#include "xbyak/xbyak.h"

namespace tenon::vm {

class Generator : private Xbyak::CodeGenerator {
 public:
  Generator();
  std::string Listing() const;

 private:
  using Opcode = classfile::Opcode;
  using Label = Xbyak::Label;
  using Reg32 = Xbyak::Reg32;
  using Reg64 = Xbyak::Reg64;
  using RegExp = Xbyak::RegExp;
  using Code = std::function<void()>;

  static constexpr int kSlot = sizeof(Slot);

  // generator.cc: the means of writing.

  // Starts a global symbol here.
  void Define(const std::string& symbol);
  void LoadAddress(const Reg64& to, const std::string& symbol);
  // Starts the code of an instruction.
  void Handle(Opcode opcode);
  void Handle(Quick opcode);
  // Makes `opcode` run the code of `same`, which is written already.
  void Alias(Opcode opcode, Opcode same);
  // Code for a rare case, which is put after all the rest.
  Label& Rarely(Code code);
  Label& NewLabel() { return labels_.emplace_back(); }

  // Goes on to the instruction `length` bytes on.
  void Next(int length);
  // Loads r13, r14 and rbx for the frame at rbp.
  void Resume();
  void LoadDispatchTable();
  void SaveInstruction();
  // Calls a function of runtime.h from the current instruction.
  void CallRuntime(const std::string& function);
  void CheckNotNull(const Reg64& reference);
  void PushLong(const Reg64& value);
  // Into rcx.
  void LoadSite();
  void LoadClassIndex(const Reg32& to, const Reg64& object);
  void LoadClassAt(const Reg64& index);
  // Has `write` write code for a heap with wide slots. Its handlers are an
  // alternative to those of the dispatch table.
  void WithWideSlots(const Code& write);
  int HeapSlotSize() const { return has_wide_slots_ ? 8 : 4; }
  barriers::Width WidthOf(barriers::Access access) const;
  void LoadReference(const Reg64& to, const RegExp& slot,
                     barriers::Access access = barriers::kHeapAccess);
  void StoreReference(const RegExp& slot, const Reg64& value);
  void LoadMirror(const Reg64& klass);
  static RegExp Local(int index);
  static RegExp FieldOf(const Reg64& object, size_t offset);
  static RegExp ThreadField(size_t offset);
  static RegExp CodeField(size_t offset);

  // value_handlers.cc
  void Constants();
  void Locals();
  void WideLocals();
  void Shuffles();
  void IntegerArithmetic();
  void Division(Opcode opcode, bool is_long, bool is_remainder);
  void FloatArithmetic();
  void FloatRemainder(Opcode opcode, bool is_double);
  void Conversions();
  void Truncation(Opcode opcode, bool from_double, bool to_long);
  void Comparisons();

  // object_handlers.cc
  void SlowInstructions();
  void Fields();
  void StaticFields();
  void Arrays();
  void ArrayStoreCheck();
  void Allocation();
  void TypeCheck(Opcode opcode);
  // Counts the class whose index is in eax, at the site in rcx.
  void ProfileClass();
  // The object is in rsi.
  void Lock();
  void UnlockNewest();
  void Monitors();

  // control_handlers.cc
  void CountBranch(int taken_or_not);
  // By the offset in rax.
  void Branch();
  void Branches();
  void BackEdge();
  void Switches();
  void Returns();
  void Invocation(Site::Kind kind, int result_slots, bool is_watched);
  void Invocations();

  // stubs.cc
  void MethodEntry(bool is_watched);
  // Of the method in rbx, into rax.
  void LoadEntry();
  void JumpToMethod();
  // From the selector in rbx and the class in rax, to the method in rbx.
  void SelectInterfaceMethod();
  void CallKeepingArguments(const std::string& function, const Reg64& first,
                            const Reg64& second);
  void LoadArguments();
  void NativeEntry(bool is_watched);
  void InvokeBasic();
  void MethodHandleEntries();
  void IntrinsicEntries();
  void SubtypeCheck();
  void SelectMethodKeepingRegisters();
  void FindRecentLock();
  void RuntimeCalls();
  void CallFromNative();
  void FrameEntries();
  void UseWideHandlers();

  // watching_stubs.cc
  void CompareWatch(Thread::Watch watch);
  void Watching();
  void WatchedCalls();

  // continuation_stubs.cc
  void ContinuationEntries();

  std::multimap<size_t, std::string> definitions_;  // By offset.
  std::map<size_t, std::string> references_;  // By offset of the displacement.
  std::array<std::string, 256> handlers_;
  std::array<std::string, 256> wide_handlers_;  // Where they differ.
  bool has_wide_slots_ = false;
  std::deque<Label> labels_;
  std::deque<std::pair<Label*, Code>> rare_code_;
  barriers::ColdCalls cold_calls_;

  Label back_edge_;
  Label call_from_entry_frame_;
  Label call_runtime_;
  Label execute_slowly_;
  Label is_subtype_;
  Label leave_continuation_;
  Label null_pointer_;
  // From an entry frame, with the size to thaw in rdx and the result in rbx.
  Label resume_frames_;
  Label throw_pending_;
  Label watch_;  // With the arguments of tenon_watch.
  Label watched_call_;
  Label native_frame_built_;
  // By opcode: the variants that a thread runs if it is watched.
  std::map<Quick, Label*> watched_invocations_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_INTERPRETER_X64_GENERATOR_H_
