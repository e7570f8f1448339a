#include "vm/interpreter/x64/generator.h"

#include <fstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "barriers/emitter.h"
#include "base/check.h"
#include "heap/header.h"

namespace tenon::vm {
namespace {

using barriers::X64Assembler;

constexpr size_t kCapacity = size_t{128} * 1024;
constexpr size_t kHandlerAlignment = 32;
constexpr const char* kDispatchTable = "tenon_dispatch_table";
constexpr const char* kIllegal = "tenon_op_illegal";

constexpr std::array kTemporaries = {barriers::RegisterOf(Xbyak::Operand::R10),
                                     barriers::RegisterOf(Xbyak::Operand::R11)};

// Gives xbyak plain memory: nothing that is written here runs here.
uint8_t* Buffer() {
  alignas(kCacheLineSize) static std::array<uint8_t, kCapacity> buffer;
  return buffer.data();
}

}  // namespace

Generator::Generator() : CodeGenerator(kCapacity, Buffer()) {
  setDefaultJmpNEAR(true);
  MethodEntry(/*is_watched=*/false);

  Constants();
  Locals();
  Shuffles();
  IntegerArithmetic();
  FloatArithmetic();
  Conversions();
  Comparisons();
  SlowInstructions();
  Fields();
  StaticFields();
  Arrays();
  Allocation();
  TypeCheck(Opcode::kCheckcast);
  TypeCheck(Opcode::kInstanceof);
  Monitors();
  Branches();
  Switches();
  Returns();
  Invocations();

  NativeEntry(/*is_watched=*/false);
  MethodHandleEntries();
  IntrinsicEntries();
  SubtypeCheck();
  SelectMethodKeepingRegisters();
  FindRecentLock();
  RuntimeCalls();
  CallFromNative();
  ContinuationEntries();
  FrameEntries();

  WithWideSlots([this] {
    Fields();
    StaticFields();
    Arrays();
    InvokeBasic();
  });
  UseWideHandlers();

  Define("tenon_rare_cases");
  const auto write_rare_code = [this] {
    for (; !rare_code_.empty(); rare_code_.pop_front()) {
      L(*rare_code_.front().first);
      rare_code_.front().second();
    }
  };
  write_rare_code();
  Watching();
  write_rare_code();
  cold_calls_.Emit(*this);
  Define(kIllegal);
  ud2();
  Define("tenon_stubs_end");
  ud2();

  if (const int error = Xbyak::GetError(); error != 0) {
    Fatal("the interpreter does not assemble: %s",
          Xbyak::ConvertErrorToString(error));
  }
  TENON_CHECK(!hasUndefinedLabel());
  for (int opcode = 0; opcode <= static_cast<int>(Quick::kReturnChecked);
       ++opcode) {
    if (handlers_[opcode].empty()) Fatal("opcode %d has no handler", opcode);
  }
}

std::string Generator::Listing() const {
  std::string text = ".text\n.balign 64\n";
  for (size_t at = 0; at < getSize(); ++at) {
    const auto [first, last] = definitions_.equal_range(at);
    for (auto it = first; it != last; ++it) {
      const std::string& name = it->second;
      const size_t end = last != definitions_.end() ? last->first : getSize();
      absl::StrAppend(&text, ".globl ", name, "\n.hidden ", name, "\n.type ",
                      name, ", @function\n.size ", name, ", ", end - at, "\n",
                      name, ":\n");
    }
    if (const auto use = references_.find(at); use != references_.end()) {
      absl::StrAppend(&text, ".long ", use->second, " - . - 4\n");
      at += sizeof(int32_t) - 1;
    } else {
      absl::StrAppend(&text, ".byte ", int{getCode()[at]}, "\n");
    }
  }
  absl::StrAppend(&text, ".data\n.balign 64\n.globl ", kDispatchTable,
                  "\n.hidden ", kDispatchTable, "\n", kDispatchTable, ":\n");
  for (const std::string& handler : handlers_) {
    absl::StrAppend(&text, ".quad ", handler.empty() ? kIllegal : handler,
                    "\n");
  }
  return text;
}

void Generator::Define(const std::string& symbol) {
  definitions_.emplace(getSize(), symbol);
}

void Generator::LoadAddress(const Reg64& to, const std::string& symbol) {
  lea(to, ptr[rip + 0]);
  references_[getSize() - sizeof(int32_t)] = symbol;
}

void Generator::Handle(Opcode opcode) {
  const auto number = static_cast<size_t>(opcode);
  std::string& name = (has_wide_slots_ ? wide_handlers_ : handlers_)[number];
  TENON_CHECK(name.empty());
  const char* prefix = has_wide_slots_ ? "tenon_wide_op_" : "tenon_op_";
  name = number < classfile::kOpcodeCount
             ? absl::StrCat(prefix, classfile::OpcodeName(opcode))
             : absl::StrCat(prefix, "quick_", number);
  align(kHandlerAlignment);
  Define(name);
}

void Generator::Handle(Quick opcode) { Handle(static_cast<Opcode>(opcode)); }

void Generator::Alias(Opcode opcode, Opcode same) {
  handlers_[static_cast<size_t>(opcode)] = handlers_[static_cast<size_t>(same)];
}

Xbyak::Label& Generator::Rarely(Code code) {
  return *rare_code_.emplace_back(&NewLabel(), std::move(code)).first;
}

void Generator::Next(int length) {
  movzx(eax, byte[r13 + length]);
  if (length != 0) add(r13, length);
  jmp(ptr[rbx + rax * 8]);
}

void Generator::Resume() {
  mov(r13, ptr[rbp + Frame::kInstructionOffset]);
  mov(r14, ptr[rbp + Frame::kCodeOffset]);
  LoadDispatchTable();
}

void Generator::LoadDispatchTable() {
  mov(rbx, ptr[ThreadField(offsetof(Thread, dispatch_table))]);
}

void Generator::SaveInstruction() {
  mov(ptr[rbp + Frame::kInstructionOffset], r13);
}

void Generator::CallRuntime(const std::string& function) {
  // C++ preserves r13 and r14.
  SaveInstruction();
  LoadAddress(rax, function);
  call(call_runtime_);
  LoadDispatchTable();
}

void Generator::CheckNotNull(const Reg64& reference) {
  test(reference, reference);
  jz(null_pointer_);
}

void Generator::PushLong(const Reg64& value) {
  push(value);
  push(value);
}

void Generator::LoadSite() {
  static_assert(sizeof(Site) == 1 << 5);
  movzx(ecx, word[r13 + 1]);
  shl(ecx, 5);
  lea(rcx, ptr[r14 + rcx + sizeof(MethodCode)]);
}

void Generator::LoadClassIndex(const Reg32& to, const Reg64& object) {
  mov(to, ptr[FieldOf(object, sizeof(uint32_t))]);
  shr(to, heap::Header::kClassShift - 32);
}

void Generator::LoadClassAt(const Reg64& index) {
  mov(r11, ptr[ThreadField(offsetof(Thread, class_table))]);
  mov(index, ptr[r11 + index * 8]);
}

void Generator::WithWideSlots(const Code& write) {
  has_wide_slots_ = true;
  write();
  has_wide_slots_ = false;
}

void Generator::UseWideHandlers() {
  Define("tenon_use_wide_handlers");
  LoadAddress(rcx, kDispatchTable);
  for (size_t opcode = 0; opcode < wide_handlers_.size(); ++opcode) {
    if (wide_handlers_[opcode].empty()) continue;
    LoadAddress(rax, wide_handlers_[opcode]);
    mov(ptr[rcx + opcode * sizeof(void*)], rax);
  }
  ret();
}

// A root is whole in any heap, so one piece of code serves for it.
barriers::Width Generator::WidthOf(barriers::Access access) const {
  return has_wide_slots_ || access.place == barriers::Place::kRoot
             ? barriers::Width::k64
             : barriers::Width::k32;
}

void Generator::LoadReference(const Reg64& to, const RegExp& slot,
                              barriers::Access access) {
  X64Assembler assembler(*this);
  assembler.DeferCallsTo(cold_calls_);
  assembler.set_reference_width(WidthOf(access));
  barriers::LinkedEmitter().Load(assembler, access, X64Assembler::From(to),
                                 X64Assembler::From(slot), kTemporaries);
}

void Generator::StoreReference(const RegExp& slot, const Reg64& value) {
  X64Assembler assembler(*this);
  assembler.DeferCallsTo(cold_calls_);
  assembler.set_reference_width(WidthOf(barriers::kHeapAccess));
  barriers::LinkedEmitter().Store(assembler, barriers::kHeapAccess,
                                  X64Assembler::From(slot),
                                  X64Assembler::From(value), kTemporaries);
}

void Generator::LoadMirror(const Reg64& klass) {
  mov(klass, ptr[klass + offsetof(Class, mirror)]);
  LoadReference(klass, RegExp(klass), barriers::kRootAccess);
}

Xbyak::RegExp Generator::Local(int index) {
  return Xbyak::util::rbp + (Frame::kFirstLocalOffset - index * kSlot);
}

Xbyak::RegExp Generator::FieldOf(const Reg64& object, size_t offset) {
  return Xbyak::util::r12 + object * 8 + offset;
}

Xbyak::RegExp Generator::ThreadField(size_t offset) {
  return Xbyak::util::r15 + offset;
}

Xbyak::RegExp Generator::CodeField(size_t offset) {
  return Xbyak::util::r14 + offset;
}

}  // namespace tenon::vm

int main(int argc, char** argv) {
  if (argc != 2) tenon::Fatal("usage: %s OUTPUT.S", argv[0]);
  std::ofstream output(argv[1]);
  output << tenon::vm::Generator().Listing() << std::flush;
  if (!output) tenon::Fatal("cannot write %s", argv[1]);
  return 0;
}
