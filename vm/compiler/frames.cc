#include "vm/compiler/frames.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "jit/ir/text.h"
#include "vm/compiler/code.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/entries.h"
#include "vm/compiler/handles.h"
#include "vm/compiler/options.h"
#include "vm/compiler/policy.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/monitors.h"
#include "vm/core/stubs.h"

namespace tenon::vm::compiler {
namespace {

using jit::Resume;
using jit::Scope;
using jit::Source;
using jit::Trap;

template <typename T>
T& WordOf(Address fp, uint32_t word) {
  return *reinterpret_cast<T*>(fp.As<char>() + jit::OffsetOfWord(word));
}

Address& OriginalReturn(Address fp) {
  return WordOf<Address>(fp, jit::kOriginalReturnWord);
}

bool IsRedirected(const Frame& frame) {
  return frame.pc() == Address(tenon_deoptimize_on_return);
}

// A compiled frame, at one of its safepoints.
struct Stop {
  explicit Stop(const Frame& frame)
      : Stop(IsRedirected(frame) ? OriginalReturn(frame.fp()) : frame.pc()) {}
  explicit Stop(Address pc) : Stop(PlaceOf(pc)) {}
  explicit Stop(jit::CodeCache::Place place)
      : code(static_cast<Code&>(place.code)),
        safepoint(place.safepoint),
        record(code.method(), safepoint) {}

  Code& code;
  const jit::Safepoint& safepoint;
  jit::FrameRecord record;
};

// Where the interpreter takes the result of the scope's invocation.
Address AfterCall(const Scope& scope) {
  const Method* method = Unwrap(scope.method);
  const classfile::Instruction call(method->info->code->bytecode, scope.bci);
  const uint8_t* const by_slots[] = {tenon_interpreter_resume_void,
                                     tenon_interpreter_resume_single,
                                     tenon_interpreter_resume_wide};
  return Address(by_slots[call.stack_effect(method->holder->pool()).pushes]);
}

// Builds interpreter frames in a buffer, because they will lie where the
// compiled frame and this very code's own frames are now. One for each thread.
class FrameBuilder {
 public:
  static FrameBuilder& Of(Thread& thread) {
    if (thread.compiler_state == nullptr) {
      thread.compiler_state = new FrameBuilder;
    }
    return *static_cast<FrameBuilder*>(thread.compiler_state);
  }

  const Scope& innermost() const { return scopes_.front(); }

  // Returns the trap, if the stop is one.
  Trap Read(Stop& stop, Address fp) {
    const auto [trap, count] = stop.record.ReadSummary();
    scopes_.clear();
    values_.clear();
    ends_.assign(1, 0);
    for (uint32_t i = 0; i < count; ++i) {
      scopes_.push_back(stop.record.ReadScope());
    }
    for (uint32_t i = 0; i < count; ++i) {
      stop.record.ForEachSource([&](Source source) {
        values_.push_back(ValueOf(source, stop.code, fp));
      });
      ends_.push_back(values_.size());
    }
    return trap;
  }

  // The outermost frame keeps the compiled one's return address and link.
  const Replacement* Build(Thread& thread, Address fp, Slot result) {
    const auto top = [&, base = fp] {
      return base - Bytes(words_.size() * sizeof(uint64_t));
    };
    words_.clear();
    for (size_t i = scopes_.size(); i-- > 0;) {
      const MethodCode* code = Unwrap(scopes_[i].method)->code;
      words_.insert(
          words_.end(),
          {Address(code).value(), Address(code->bytes + scopes_[i].bci).value(),
           scopes_[i].lock_count});
      words_.insert(words_.end(), values_.data() + ends_[i],
                    values_.data() + ends_[i + 1]);
      if (i == 0) break;
      words_.insert(words_.end(), {AfterCall(scopes_[i]).value(), fp.value()});
      fp = top();
    }
    if (innermost().resume == Resume::kThrow && !thread.has_exception()) {
      thread.exception = Ref(static_cast<uint32_t>(words_.back()));
    }
    std::ranges::reverse(words_);
    Address pc(tenon_interpreter_resume);
    if (thread.has_exception()) {
      pc = Address(tenon_interpreter_resume_throwing);
    } else if (innermost().resume == Resume::kAfterCall) {
      pc = AfterCall(innermost());
    }
    replacement_ = {{.pc = pc, .fp = fp, .sp = top(), .rax = result},
                    words_.data(),
                    words_.size()};
    return &replacement_;
  }

 private:
  static_assert(Frame::kCodeOffset == -8 && Frame::kInstructionOffset == -16 &&
                Frame::kLockCountOffset == -24 &&
                Frame::kFirstLocalOffset == -32);

  static uint64_t ValueOf(Source source, const Code& code, Address fp) {
    switch (source.kind) {
      case Source::Kind::kFrameWord:
        return WordOf<uint64_t>(fp, source.index);
      case Source::Kind::kHalfFrameWord:
        return WordOf<uint32_t>(fp, source.index);
      case Source::Kind::kDatum:
        return code.datum(source.index);
      default:
        return source.index;
    }
  }

  std::vector<Scope> scopes_;     // The innermost first.
  std::vector<uint64_t> values_;  // Of all scopes, in their order.
  std::vector<size_t> ends_;      // Where each scope's values begin and end.
  std::vector<uint64_t> words_;
  Replacement replacement_ = {};
};

void Report(const Code& code, const Scope& scope, std::string_view reason) {
  if (!options().print_deoptimization) return;
  std::printf("deoptimize %s: %.*s at %s @ %u\n",
              FilterName(code.source->method).c_str(),
              static_cast<int>(reason.size()), reason.data(),
              FilterName(Unwrap(scope.method)).c_str(), scope.bci);
  std::fflush(stdout);
}

}  // namespace

const Replacement* tenon_replace_at_trap(Thread& thread, Address fp,
                                         Address pc) {
  FrameBuilder& builder = FrameBuilder::Of(thread);
  Stop stop(pc);
  const Trap trap = builder.Read(stop, fp);
  const Scope& scope = builder.innermost();
  Report(stop.code, scope, jit::NameOf(trap));
  Unwrap(scope.method)->code.load()->profile()[scope.bci] |=
      ProfileFlagOf(trap);
  OnTrap(stop.code, trap);
  return builder.Build(thread, fp, Slot());
}

const Replacement* tenon_replace_on_return(Thread& thread, Address fp,
                                           Slot result) {
  FrameBuilder& builder = FrameBuilder::Of(thread);
  Stop stop(OriginalReturn(fp));
  builder.Read(stop, fp);
  Report(stop.code, builder.innermost(),
         thread.has_exception() ? "exception" : "invalidated");
  if (thread.has_exception()) OnTrap(stop.code, Trap::kException);
  return builder.Build(thread, fp, result);
}

void DeoptimizeOnReturn(Thread& thread,
                        FunctionRef<bool(const Code&)> is_chosen) {
  for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
    if (frame.kind() == Frame::Kind::kCompiled && !IsRedirected(frame) &&
        is_chosen(Stop(frame).code)) {
      OriginalReturn(frame.fp()) =
          std::exchange(frame.pc(), Address(tenon_deoptimize_on_return));
    }
  }
}

void ForEachRunningCode(Thread& thread, FunctionRef<void(Code&)> visit) {
  for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
    if (frame.kind() == Frame::Kind::kCompiled) visit(Stop(frame).code);
  }
}

bool DescribeFrame(Thread& /*thread*/, const Frame& frame, int depth,
                   JavaFrame& activation) {
  Stop stop(frame);
  if (static_cast<uint32_t>(depth) >= stop.record.ReadSummary().scope_count) {
    return false;
  }
  Scope scope = stop.record.ReadScope();
  while (depth-- > 0) scope = stop.record.ReadScope();
  activation = {Unwrap(scope.method), scope.bci, scope.lock_count};
  return true;
}

void VisitFrameRoots(Thread& /*thread*/, const Frame& frame,
                     RootVisitor visit) {
  Stop(frame).record.ForEachReferenceWord(
      [&](uint32_t word) { visit(&WordOf<Ref>(frame.fp(), word)); });
}

std::optional<Continuation> Unwind(Thread& thread, const Frame& frame) {
  Stop stop(frame);
  if (stop.safepoint.landing_offset != 0 && !IsRedirected(frame)) {
    return Continuation{
        .pc = stop.code.entry() + Bytes(stop.safepoint.landing_offset),
        .fp = frame.fp(),
        .sp = frame.sp(),
        .rax = Slot::Of(thread.TakeException())};
  }
  uint64_t locks = 0;
  bool needs_interpreter = false;
  for (uint32_t left = stop.record.ReadSummary().scope_count; left > 0;
       --left) {
    const Scope scope = stop.record.ReadScope();
    // Leaving with any other lock than the method's own is an error.
    const uint32_t own_locks =
        Unwrap(scope.method)->Is(classfile::kAccSynchronized) ? 1 : 0;
    needs_interpreter |= scope.has_handler || scope.lock_count > own_locks;
    locks += scope.lock_count;
  }
  if (!needs_interpreter) {
    UnlockNewest(thread, locks);
    return std::nullopt;
  }
  if (!IsRedirected(frame)) OriginalReturn(frame.fp()) = frame.pc();
  return Continuation{.pc = Address(tenon_deoptimize_on_return),
                      .fp = frame.fp(),
                      .sp = frame.sp()};
}

void OnThreadDestroyed(Thread& thread) {
  delete static_cast<FrameBuilder*>(thread.compiler_state);
}

}  // namespace tenon::vm::compiler
