#include "vm/compilation/frames/deoptimization.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "jit/code/frame_record.h"
#include "jit/ir/text.h"
#include "jit/runtime.h"
#include "vm/classes/class_loading.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/events.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/cached_boxes.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compilation/frames/stop.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/debugging.h"
#include "vm/core/method_code.h"
#include "vm/core/stubs.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/signals/mapping_faults.h"

namespace tenon::vm::compiler {
namespace {

using jit::Resume;
using jit::Scope;
using jit::Source;
using jit::Trap;

// Where the interpreter takes the result of the scope's invocation.
Address AfterCall(const Scope& scope) {
  const Method* method = Unwrap(scope.method);
  const classfile::Instruction call(method->info->code->bytecode, scope.bci);
  const uint8_t* const by_slots[] = {tenon_interpreter_resume_void,
                                     tenon_interpreter_resume_single,
                                     tenon_interpreter_resume_wide};
  return Address(by_slots[call.stack_effect(method->holder->pool()).pushes]);
}

bool AwaitsObject(const Scope& scope) {
  if (scope.resume != Resume::kAfterCall) return false;
  const Method* method = Unwrap(scope.method);
  const classfile::ConstantPool& pool = method->holder->pool();
  const classfile::Instruction call(method->info->code->bytecode, scope.bci);
  return classfile::ResultType(
             call.opcode() == classfile::Opcode::kInvokedynamic
                 ? pool.DynamicAt(call.pool_index()).descriptor
                 : pool.MemberRefAt(call.pool_index()).descriptor) ==
         BasicType::kReference;
}

bool IsAtAllocation(const JavaFrame& activation) {
  using enum classfile::Opcode;
  const classfile::Opcode opcode =
      classfile::Instruction(activation.method->info->code->bytecode,
                             activation.bci)
          .opcode();
  return opcode == kNew || opcode == kNewarray || opcode == kAnewarray ||
         opcode == kMultianewarray;
}

// Builds interpreter frames in a buffer, because they will lie where the
// compiled frame and this very code's own frames are now. One for each thread.
class FrameBuilder {
 public:
  static FrameBuilder& Of(Thread& thread) {
    if (thread.compiler_state == nullptr) {
      thread.compiler_state = new FrameBuilder(thread);
    }
    return *static_cast<FrameBuilder*>(thread.compiler_state);
  }

  const Scope& innermost() const { return scopes_.front(); }

  // `objects` has a blank object for each virtual one, or is null to learn
  // everything but those. A debugger's are filled already.
  void Read(Stop stop, Address fp, Ref objects, bool are_filled = false) {
    summary_ = stop.record.ReadSummary();
    const auto value_of = [&](Source source) {
      return ValueOf(source, stop.code, fp, objects);
    };
    scopes_.clear();
    values_.clear();
    ends_.assign(1, 0);
    shapes_.clear();
    for (uint32_t i = 0; i < summary_.scope_count; ++i) {
      scopes_.push_back(stop.record.ReadScope());
    }
    for (uint32_t i = 0; i < summary_.scope_count; ++i) {
      stop.record.ForEachSource(
          [&](Source source) { values_.push_back(value_of(source)); });
      ends_.push_back(values_.size());
    }
    for (uint32_t i = 0; i < summary_.object_count; ++i) {
      BoxContent last = {};
      const auto [klass, length, is_box] = stop.record.ReadObject(
          [&](uint32_t offset, jit::Cell cell, Source source) {
            last = {cell, value_of(source)};
            if (!objects || are_filled) return;
            StoreValue(ElementAt(objects, static_cast<int32_t>(i)), offset,
                       jit::BasicTypeOf(cell), Slot::Of(last.bits));
          });
      shapes_.push_back({Unwrap(jit::ClassHandle{value_of(klass)}),
                         static_cast<int32_t>(length),
                         is_box ? std::optional(last) : std::nullopt});
    }
    for (uint32_t i = 0; objects && i < summary_.elided_lock_count; ++i) {
      const auto [object, newer_locks] = stop.record.ReadLock();
      TakeElidedLock(Ref(value_of(object)), newer_locks);
    }
  }

  // For the thread's top frame, which has been read without its objects.
  const Replacement* Replace(Slot result) {
    const Frame frame = Frame::Top(thread_);
    if (shapes_.empty()) {
      Apply(TakeChanges());
      return Build(frame.fp(), result);
    }

    const bool returns_object =
        !thread_.has_exception() && AwaitsObject(innermost());
    const Local returned(thread_, returns_object ? result.As<Ref>() : nullptr);
    const Local exception(thread_, thread_.TakeException());
    const Ref objects = NewObjects();
    thread_.exception = *exception;
    const FrameChanges changes = TakeChanges();
    Read(Stop(frame), frame.fp(), changes.objects ? changes.objects : objects,
         static_cast<bool>(changes.objects));
    Apply(changes);
    return Build(frame.fp(), returns_object ? Slot::Of(*returned) : result);
  }

 private:
  struct Shape {
    Class* klass;
    int32_t length;
    std::optional<BoxContent> boxed;
  };

  explicit FrameBuilder(Thread& thread) : thread_(thread) {}

  FrameChanges TakeChanges() const {
    if (thread_.watch == Thread::Watch::kNone) return {};
    return take_frame_changes.load()(thread_);
  }

  void Apply(const FrameChanges& changes) {
    for (const auto [depth, local, value] : changes.writes) {
      values_[ends_[depth] + local] = value.As<uint64_t>();
    }
  }

  // The program has these objects already, for all it knows, and a handler or a
  // finally block may need them. So there is no error that could be thrown.
  Ref NewUrgently(const Class* klass, int32_t length) {
    // A collection that finds the heap full still frees the spare regions,
    // though other threads may be quicker to use them up.
    constexpr int kAttempts = 20;
    thread_.mutator.is_urgent = true;
    Ref object;
    for (int i = 0; !object && i < kAttempts; ++i) {
      object = TryNew(thread_, klass, length);
    }
    thread_.mutator.is_urgent = false;
    if (object) return object;
    std::fputs(
        "Tenon cannot go on: the heap is full, and so is its reserve for "
        "the objects of compiled frames.\nRaise -Xmx.\n",
        stderr);
    std::_Exit(1);
  }

  Ref NewObjects() {
    const auto count = static_cast<int32_t>(shapes_.size());
    const Local objects(
        thread_,
        NewUrgently(ArrayClassOf(thread_, known::object.IfLoaded()), count));
    for (int32_t i = 0; i < count; ++i) {
      const auto [klass, length, boxed] = shapes_[i];
      Ref object = boxed ? CachedBox(*boxed) : nullptr;
      if (!object) object = NewUrgently(klass, length);
      SetElement(*objects, i, object);
    }
    return *objects;
  }

  // No other thread knows the object, so this does not block.
  void TakeElidedLock(Ref object, uint32_t newer_locks) {
    LockObject(thread_, object);
    LockStack::Entry* top = thread_.locks.top;
    std::rotate(top - 1 - newer_locks, top - 1, top);
  }

  // The outermost frame keeps the compiled one's return address and link.
  const Replacement* Build(Address fp, Slot result) {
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
    if (innermost().resume == Resume::kThrow && !thread_.has_exception()) {
      thread_.exception = Ref(words_.back());
    }
    std::ranges::reverse(words_);
    Address pc(tenon_interpreter_resume);
    if (thread_.has_exception()) {
      pc = Address(tenon_interpreter_resume_throwing);
    } else if (innermost().resume == Resume::kAfterCall) {
      pc = AfterCall(innermost());
    }
    replacement_ = {{.pc = pc, .fp = fp, .sp = top(), .rax = result},
                    words_.data(),
                    words_.size()};
    return &replacement_;
  }

  static_assert(Frame::kCodeOffset == -8 && Frame::kInstructionOffset == -16 &&
                Frame::kLockCountOffset == -24 &&
                Frame::kFirstLocalOffset == -32);

  Thread& thread_;
  jit::FrameRecord::Summary summary_ = {};
  std::vector<Shape> shapes_;     // Of the virtual objects.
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

const Replacement* tenon_replace_at_trap(Thread& thread, Address exit_frame) {
  thread.exit_frame = exit_frame;
  const Frame frame = Frame::Top(thread);
  const Stop stop(frame);
  const Trap trap = Stop(stop).record.ReadSummary().trap;
  // This runs Java, which may need the builder too.
  if (trap == Trap::kFault) ThrowMappingFault(thread);
  FrameBuilder& builder = FrameBuilder::Of(thread);
  builder.Read(stop, frame.fp(), nullptr);
  const Scope& scope = builder.innermost();
  if (scope.has_extra_lock) UnlockNewest(thread, 1);
  Report(stop.code, scope, jit::NameOf(trap));
  Unwrap(scope.method)->code.load()->profile()[scope.bci] |=
      ProfileFlagOf(trap);
  code_events.trapped.Post(stop.code, trap);
  return builder.Replace(Slot());
}

const Replacement* tenon_replace_on_return(Thread& thread, Address exit_frame,
                                           Slot result) {
  thread.exit_frame = exit_frame;
  const Frame frame = Frame::Top(thread);
  const Stop stop(frame);
  FrameBuilder& builder = FrameBuilder::Of(thread);
  builder.Read(stop, frame.fp(), nullptr);
  Report(stop.code, builder.innermost(),
         thread.has_exception() ? "exception" : "invalidated");
  // Code that could have caught it was passed over for a debugger's sake.
  if (thread.has_exception() && stop.safepoint.landing_offset == 0) {
    code_events.trapped.Post(stop.code, Trap::kException);
  }
  return builder.Replace(result);
}

// An allocation that was put off stands where the program has none, perhaps
// between taking a lock and the `try` that releases it. So the interpreter goes
// on from there, to an allocation that may throw. The code has to go, or the
// program could come this way until the spare regions were full too.
void OnAllocationFailed(Thread& thread) {
  const Frame frame = Frame::Top(thread);
  JavaFrame innermost;
  DescribeFrame(thread, frame, 0, innermost);
  if (IsAtAllocation(innermost)) {
    ThrowOutOfMemory(thread);
    return;
  }
  DeoptimizeOnReturn(frame);
  Lose(CodeOf(frame));
}

void OnThreadDestroyed(Thread& thread) {
  delete static_cast<FrameBuilder*>(thread.compiler_state);
}

}  // namespace tenon::vm::compiler
