// The part of the port by which a debugger changes what is compiled.

#include "vm/compiler/debugging.h"

#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/invalidation.h"
#include "vm/compilation/policy/debugging.h"
#include "vm/compilation/policy/queue.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

void ExpectDebugger() { options().use_archived_code = false; }

void ChangeWhatIsInterpreted(Thread& thread, FunctionRef<void()> change) {
  const CompilerPause pause(thread);
  const StoppedWorld stopped(thread, "ChangeBreakpoints");
  change();
  InvalidateMethods(thread, [](const Method& method) {
    return must_interpret.load()(method);
  });
}

void ReportExceptions(Thread* thread) {
  if (thread == nullptr) are_exceptions_reported = true;
  if (thread == nullptr || are_exceptions_reported) return;
  const CompilerPause pause(*thread);
  const StoppedWorld stopped(*thread, "ReportExceptions");
  are_exceptions_reported = true;
  InvalidateMethods(*thread, [](const Method& method) {
    const classfile::Code* code = method.info->code;
    return code != nullptr && !code->exception_table.empty();
  });
}

void ForEachCodeRange(FunctionRef<void(const CodeRange&)> visit) {
  Registry* all = registry;
  if (all == nullptr) return;
  const MutexLock lock(registry_mutex);
  for (const Code* code : all->codes) {
    visit({code->source->method, code->entry(), code->size()});
  }
}

}  // namespace tenon::vm::compiler
