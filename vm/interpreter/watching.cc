#include "vm/interpreter/watching.h"

#include <algorithm>
#include <array>
#include <utility>

#include "classfile/bytecodes.h"
#include "vm/compiler/debugging.h"
#include "vm/core/mount.h"
#include "vm/core/quick_opcodes.h"
#include "vm/core/stubs.h"
#include "vm/interpreter/prepare.h"
#include "vm/interpreter/runtime.h"
#include "vm/locks/monitors.h"

namespace tenon::vm::watching {
namespace {

using classfile::Instruction;
using classfile::Opcode;
using Table = std::array<const void*, std::size(tenon_dispatch_table)>;

constinit thread_local int linking_depth = 0;

bool IsReturn(size_t opcode) {
  return classfile::InRange(static_cast<Opcode>(opcode), Opcode::kIreturn,
                            Opcode::kReturn) ||
         opcode >= static_cast<size_t>(Quick::kReturnBoolean);
}

bool IsInvocation(size_t opcode) {
  return opcode >= static_cast<size_t>(Quick::kInvokeStatic) &&
         opcode <= static_cast<size_t>(Quick::kInitObject);
}

const Table* NewTable(Level level) {
  auto* table = new Table;
  for (size_t opcode = 0; opcode < table->size(); ++opcode) {
    const bool is_watched = level == Level::kInstructions || IsReturn(opcode) ||
                            (level == Level::kCalls && IsInvocation(opcode));
    (*table)[opcode] =
        is_watched ? tenon_watch_instruction : tenon_dispatch_table[opcode];
  }
  return table;
}

const void* const* TableFor(Level level) {
  if (level == Level::kNone) return tenon_dispatch_table;
  static const std::array tables = {NewTable(Level::kReturns),
                                    NewTable(Level::kCalls),
                                    NewTable(Level::kInstructions)};
  return tables[static_cast<size_t>(level) - 1]->data();
}

uint8_t OpcodeOf(const Frame& frame) {
  const MethodCode& code = *frame.code();
  return HasTrap(code, frame.bci()) ? UnlinkedOpcode(code, frame.bci())
                                    : code.bytes[frame.bci()];
}

Step RepeatCall(const Frame& frame, uint32_t bci) {
  const Method& method = *frame.code()->method;
  const classfile::StackEffect effect =
      Instruction(method.info->code->bytecode, bci)
          .stack_effect(method.holder->pool());
  frame.At<uint8_t*>(Frame::kInstructionOffset) = frame.code()->bytes + bci;
  return {Step::kDispatchAnew, static_cast<uint16_t>(effect.pushes),
          static_cast<uint16_t>(effect.pops)};
}

Step ReturnEarly(Thread& thread, const Frame& frame, Slot result) {
  UnlockNewest(thread, std::exchange(frame.lock_count(), 0));
  thread.arguments[0] = thread.arguments[1] = result;
  return {.opcode = frame.code()->return_opcode, .pushes = 2};
}

}  // namespace

void SetLevel(Thread& thread, Level level) {
  using enum Thread::Watch;
  const Thread::Watch watch = level == Level::kNone      ? kNone
                              : level == Level::kReturns ? kReturns
                                                         : kEverything;
  if (watch == kEverything && thread.watch != watch) {
    compiler::InterpretFrames(thread);
  }
  thread.watch = watch;
  thread.dispatch_table = TableFor(level);
}

void PlantTrap(MethodCode& code, uint32_t bci) {
  code.bytes[bci] = static_cast<uint8_t>(kTrap);
}

void ResetInstruction(MethodCode& code, uint32_t bci) {
  code.bytes[bci] = UnlinkedOpcode(code, bci);
}

bool IsLinkingForStep() { return linking_depth != 0; }

bool LinkingScope::Begin(const Thread& thread) {
  if (thread.dispatch_table != TableFor(Level::kInstructions)) return false;
  ++linking_depth;
  return true;
}

void LinkingScope::End() { --linking_depth; }

Step tenon_watch(Thread& thread, Reason reason, uint32_t opcode) {
  const Frame frame = Frame::Top(thread);
  const uint8_t present = frame.code()->bytes[frame.bci()];
  if (thread.dispatch_table == TableFor(Level::kInstructions)) {
    if (const auto bci = watcher.load()->TakeCallToRepeat(thread)) {
      return RepeatCall(frame, *bci);
    }
    // The frame is inside an instruction, where it has no map of references.
    if (present == static_cast<uint8_t>(Quick::kSkip)) return {present};
  } else if (reason == Reason::kReached && IsInvocation(present)) {
    return {present};
  }
  if (const auto result = watcher.load()->BeforeInstruction(thread, reason)) {
    return ReturnEarly(thread, frame, *result);
  }
  return {reason == Reason::kLinked ? opcode : OpcodeOf(frame)};
}

Slot tenon_call_watched_native(Thread& thread, Method* method,
                               Slot* arguments) {
  watcher.load()->OnNativeEntry(thread);
  const NativeFunction function = method->native_function;
  const Slot result = (function != nullptr ? function : tenon_bind_and_call)(
      thread, method, arguments);
  // A virtual thread that waits has left, and has taken this frame along.
  if (thread.mount != nullptr && thread.mount->has_left) return result;
  return watcher.load()->OnNativeExit(thread, result);
}

}  // namespace tenon::vm::watching
