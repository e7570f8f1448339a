#include "vm/sampling/interrupted_stack.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "vm/compiler/observation.h"
#include "vm/core/class_table.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/stubs.h"

namespace tenon::vm::sampling {
namespace {

using compiler::Framing;
using Kind = SampledFrame::Kind;

constexpr Bytes kWord(sizeof(Address));
constexpr int kMostForeignFrames = 256;

bool IsInStubs(Address pc) {
  return pc >= Address(tenon_interpreter_entry) &&
         pc < Address(tenon_stubs_end);
}

// Tells whether a word that looks like a pointer to metadata is one.
class Inspector {
 public:
  bool IsMethod(const Method* method) {
    if (!CanRead(method) || !CanRead(method->holder)) return false;
    const uint32_t index = method->holder->index;
    return CanRead(class_table + index) && class_table[index] == method->holder;
  }

  bool IsCode(const MethodCode* code) {
    return CanRead(code) && IsMethod(code->method) &&
           code->method->code == code && code->method->info->code != nullptr;
  }

 private:
  template <typename T>
  bool CanRead(const T* object) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(object);
    return address % alignof(T) == 0 && CanReadPage(address) &&
           CanReadPage(address + sizeof(T) - 1);
  }

  // The kernel reads the set of signals before it refuses the operation.
  bool CanReadPage(uintptr_t address) {
    const uintptr_t page = Address(address).AlignDown(kPageSize).value();
    if (page == 0) return false;
    uintptr_t& known = readable_[page / kPageSize.count() % readable_.size()];
    if (known == page) return true;
    const int earlier = errno;
    syscall(SYS_rt_sigprocmask, -1, page, nullptr, sizeof(uint64_t));
    if (errno == EINVAL) known = page;
    errno = earlier;
    return known == page;
  }

  std::array<uintptr_t, 61> readable_ = {};
};

// What may be a frame that is waiting for a call.
struct Link {
  Address pc;
  Address fp;
  Address sp;
};

class Walker {
 public:
  Walker(const Thread& thread, Address end, size_t limit,
         FunctionRef<void(size_t, SampledFrame)> put)
      : thread_(thread), end_(end), limit_(limit), put_(put) {}

  // Each of the readings returns whether it holds.

  bool FromExitFrame() {
    const Address exit = thread_.exit_frame;
    return exit.is_null() || Follow(LinkAt(exit, exit));
  }

  bool FromRegisters(const greg_t* registers) {
    const auto in = [registers](int name) {
      return Address(static_cast<uintptr_t>(registers[name]));
    };
    const Link top = {in(REG_RIP), in(REG_RBP), in(REG_RSP)};
    if (!IsOnStack(top.sp)) return false;
    if (const Framing framing = compiler::FramingAt(top.pc);
        framing != Framing::kNotCompiled) {
      return FromCompiled(top, framing);
    }
    if (IsInStubs(top.pc) &&
        FromInterpreter(top, in(REG_R14).As<MethodCode>(), in(REG_R13))) {
      return true;
    }
    return Follow(WithoutFrame(top, 0)) || Follow(WithoutFrame(top, 1)) ||
           FromForeignFrames(top);
  }

  Walk result() const { return walk_; }

 private:
  bool FromCompiled(Link top, Framing framing) {
    compiler::DescribeInstruction(
        top.pc,
        [this](JavaFrame frame, bool inlined) { AddCompiled(frame, inlined); });
    walk_.was_in_bytecode = true;
    return Follow(framing == Framing::kWhole
                      ? LinkAt(top.fp, top.sp)
                      : WithoutFrame(top, framing == Framing::kPushed ? 1 : 0));
  }

  // Between calls, the instruction is in a register and not in the frame.
  bool FromInterpreter(Link top, const MethodCode* code, Address instruction) {
    if (!Has(top, Frame::kLockCountOffset) ||
        Read(top.fp, Frame::kCodeOffset) != Address(code) ||
        !AddInterpreted(code, instruction)) {
      return false;
    }
    walk_.was_in_bytecode = true;
    return Follow(LinkAt(top.fp, top.sp));
  }

  // The VM's C++ keeps frame pointers, which lead to the Java that called it.
  bool FromForeignFrames(Link link) {
    for (int i = 0; i < kMostForeignFrames && !link.pc.is_null(); ++i) {
      has_met_java_ = false;
      if (Follow(link)) return true;
      if (has_met_java_) return false;
      link = LinkAt(link.fp, link.sp);
    }
    return false;
  }

  // Takes back all frames if it fails.
  bool Follow(Link link) {
    has_ended_ = false;
    while (!has_ended_ && !walk_.is_cut_short) {
      if (!end_.is_null() && link.fp == end_) break;
      if (!Step(link)) {
        walk_ = {};
        return false;
      }
      has_met_java_ = true;
    }
    return true;
  }

  // Adds the frame's activations, and goes on to its caller.
  bool Step(Link& link) {
    if (link.pc == Address(tenon_entry_return)) {
      if (!Has(link, Frame::kOuterExitOffset)) return false;
      const Address exit = Read(link.fp, Frame::kOuterExitOffset);
      has_ended_ = exit.is_null();
      link = LinkAt(exit, link.fp);
      return true;
    }
    if (!AddFrame(link)) return false;
    link = LinkAt(link.fp, link.sp);
    return true;
  }

  bool AddFrame(const Link& link) {
    if (!Has(link, Frame::kNativeMethodOffset)) return false;
    const Address first_word = Read(link.fp, Frame::kCodeOffset);
    if (link.pc == Address(tenon_native_return)) {
      if (!inspector_.IsMethod(first_word.As<Method>())) return false;
      Add({first_word.As<Method>(), 0, Kind::kNative});
      return true;
    }
    if (IsInStubs(link.pc)) {
      return Has(link, Frame::kLockCountOffset) &&
             AddInterpreted(first_word.As<MethodCode>(),
                            Read(link.fp, Frame::kInstructionOffset));
    }
    return compiler::DescribeReturn(
        link.pc, link.fp,
        [this](JavaFrame frame, bool inlined) { AddCompiled(frame, inlined); });
  }

  bool AddInterpreted(const MethodCode* code, Address instruction) {
    if (!inspector_.IsCode(code)) return false;
    const uintptr_t bci = instruction.value() - Address(code->bytes).value();
    if (bci >= code->method->info->code->bytecode.size()) return false;
    Add({code->method, static_cast<uint32_t>(bci), Kind::kInterpreted});
    return true;
  }

  void AddCompiled(JavaFrame frame, bool is_inlined) {
    Add({frame.method, frame.bci,
         is_inlined ? Kind::kInlined : Kind::kCompiled});
  }

  void Add(SampledFrame frame) {
    if (walk_.count < limit_) {
      put_(walk_.count++, frame);
    } else {
      walk_.is_cut_short = true;
    }
  }

  // Whether two words can be read there.
  bool IsOnStack(Address at) const {
    return at.value() % kWord.count() == 0 && !thread_.stack_high.is_null() &&
           at >= thread_.overflow_limit - Thread::kStackSlack &&
           at <= thread_.stack_high - kWord * 2;
  }
  // Whether the frame is on the stack, and reaches down so far.
  bool Has(const Link& link, int32_t offset) const {
    return !link.pc.is_null() && IsOnStack(link.fp) &&
           link.fp >= link.sp + Bytes(-offset);
  }
  static Address Read(Address fp, int32_t offset) {
    return *reinterpret_cast<Address*>(fp.As<char>() + offset);
  }

  // These two give a link with no pc if there cannot be one.

  // The caller of the frame at `fp`.
  Link LinkAt(Address fp, Address lowest) const {
    if (fp < lowest || !IsOnStack(fp)) return {};
    return {fp.As<Address>()[1], fp.As<Address>()[0], fp + kWord * 2};
  }
  // The caller of code that has no frame, and has pushed so many words.
  static Link WithoutFrame(const Link& top, size_t pushed) {
    return {top.sp.As<Address>()[pushed], top.fp,
            top.sp + kWord * (pushed + 1)};
  }

  const Thread& thread_;
  const Address end_;
  const size_t limit_;
  const FunctionRef<void(size_t, SampledFrame)> put_;
  Inspector inspector_;
  Walk walk_;
  bool has_ended_ = false;
  bool has_met_java_ = false;
};

}  // namespace

std::optional<Walk> WalkInterruptedStack(
    const Thread& thread, const ucontext_t& context, Address end, size_t limit,
    FunctionRef<void(size_t, SampledFrame)> put) {
  Walker walker(thread, end, limit, put);
  // Only then is the exit frame sure to be the newest, and foreign code may
  // have no frame pointers.
  const bool holds = thread.state == Thread::State::kSafe
                         ? walker.FromExitFrame()
                         : walker.FromRegisters(context.uc_mcontext.gregs);
  return holds ? std::optional(walker.result()) : std::nullopt;
}

}  // namespace tenon::vm::sampling
