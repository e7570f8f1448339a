#include "classfile/bytecodes.h"
#include "classfile/opcodes.h"
#include "vm/classes/events.h"
#include "vm/compiler/observation.h"
#include "vm/core/events.h"
#include "vm/recorder/listeners.h"
#include "vm/recorder/record.h"
#include "vm/recorder/store.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::recorder {
namespace {

// The tiers that tools know: 1 is fast to make, 3 profiles, and 4 is the best.
int LevelOf(const compiler::Compilation& compilation) {
  if (compilation.is_quick) return 1;
  return compilation.has_probes ? 3 : 4;
}

const char* CompilerOf(bool is_quick) {
  return is_quick ? "quick" : "thorough";
}

void OnLoaded(Thread& thread, Class* klass) {
  if (klass->is_array()) return;
  Record(Kind::kClassDefine, {.thread = &thread}, {klass, klass->loader});
  Record(Kind::kClassLoad, {.thread = &thread},
         {klass, klass->loader, klass->loader});
}

void OnUnloading(const Class& klass) {
  if (!klass.is_array()) {
    Record(Kind::kClassUnload, {},
           {DeadClass{klass}, LoaderOfDeadClass{klass}});
  }
  Store::Access()->constants().Forget(klass);
}

void OnCompiled(Thread& /*thread*/, const compiler::Compilation& done) {
  Record(Kind::kCompilation, {.start = done.start},
         {done.number, CompilerOf(done.is_quick), done.method, LevelOf(done),
          done.failure == nullptr, done.is_for_loop, done.code_size,
          /*inlinedBytes=*/INT64_MIN, /*arenaBytes=*/INT64_MIN});
  if (done.failure != nullptr) {
    Record(Kind::kCompilationFailure, {}, {done.failure, done.number});
  }
}

void OnDeoptimized(Thread& thread, const compiler::Deoptimization& event) {
  JavaFrame top;
  if (!IsEnabled(Kind::kDeoptimization) ||
      !JavaFrames::OnStack(thread).Next(top)) {
    return;
  }
  const classfile::Code& code = *top.method->info->code;
  Record(Kind::kDeoptimization, {.thread = &thread},
         {event.number, CompilerOf(event.is_quick), top.method,
          code.LineAt(top.bci), top.bci,
          classfile::OpcodeName(
              classfile::Instruction(code.bytecode, top.bci).opcode()),
          event.reason, "reinterpret"});
}

}  // namespace

void ListenToCode() {
  class_events.loaded.Listen(OnLoaded);
  class_events.revealed.Listen(OnLoaded);
  class_events.unloading.Listen(OnUnloading);
  class_events.redefined.Listen(
      [] { Store::Access()->constants().ForgetAddressesOfMethods(); });
  compiler::compiler_events.compiled.Listen(OnCompiled);
  compiler::compiler_events.deoptimized.Listen(OnDeoptimized);
  compiler::AnnounceDeoptimizations();
}

}  // namespace tenon::vm::recorder
