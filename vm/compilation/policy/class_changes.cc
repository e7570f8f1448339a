// The part of the port by which the VM tells of new and changed classes.

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/frames/code_sweeper.h"
#include "vm/compilation/frames/invalidation.h"
#include "vm/compilation/policy/queue.h"
#include "vm/compilation/reuse/store.h"
#include "vm/compiler/compiler.h"

namespace tenon::vm::compiler {

void OnClassDefined(Thread& thread, Class* klass) {
  if (Store* store = Store::IfOpen()) store->OnClassDefined(*klass);
  InvalidateOverridden(thread, *klass);
}

void RedefineClasses(Thread& thread, std::span<Class* const> classes,
                     FunctionRef<void()> redefine) {
  const CompilerPause pause(thread);
  InvalidateAndRedefine(thread, classes, redefine);
}

void WithMethodsInUse(Thread& thread,
                      FunctionRef<void(std::span<const Method* const>)> act) {
  SweepCodeNow(thread);
  const CompilerPause pause(thread);
  const StoppedWorld stopped(thread, "SweepOldVersions");
  std::vector<const Method*> used;
  ForEachTask([&](const Task& task) { used.push_back(task.code->method); });
  if (Registry* all = registry) {
    MutexLock lock(registry_mutex);
    for (Code* code : all->codes) {
      used.push_back(code->source->method);
      for (const jit::MethodHandle method : code->recorded_methods()) {
        used.push_back(Unwrap(method));
      }
    }
  }
  act(used);
}

}  // namespace tenon::vm::compiler
