#include "vm/debugging/breakpoints.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "classfile/bytecodes.h"
#include "vm/agents/versions.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/debugging.h"
#include "vm/core/class_group.h"
#include "vm/core/class_table.h"
#include "vm/core/method_code.h"
#include "vm/debugging/methods.h"
#include "vm/interpreter/prepare.h"
#include "vm/interpreter/watching.h"

namespace tenon::vm::debugging {
namespace {

using agents::Environment;
using classfile::Instruction;
using classfile::Instructions;
using classfile::Opcode;

struct Breakpoint {
  bool operator==(const Breakpoint&) const = default;

  const Environment* env;
  const Method* method;  // Canonical.
  uint32_t bci;
};

struct Watch {
  bool operator==(const Watch&) const = default;

  const Environment* env;
  const Field* field;
  FieldUse use;
};

const Class& HolderOf(const Breakpoint& entry) { return *entry.method->holder; }
const Class& HolderOf(const Watch& entry) { return *entry.field->holder; }

// People set these by hand, so there are few. Only unloading changes them while
// the world is not stopped.
constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<Breakpoint> breakpoints
    TENON_GUARDED_BY(mutex);
[[clang::no_destroy]] constinit std::vector<Watch> watches
    TENON_GUARDED_BY(mutex);
constinit std::atomic<bool> has_had_watches = false;

bool IsInstruction(const Method& method, jlocation location) {
  if (method.info->code == nullptr) return false;
  for (const Instruction instruction :
       Instructions(method.info->code->bytecode)) {
    if (instruction.bci() == location) return true;
  }
  return false;
}

// One that is not resolved yet goes by its name.
bool MayAccess(const Method& method, Instruction instruction,
               const Field& field) {
  if (!InRange(instruction.opcode(), Opcode::kGetstatic, Opcode::kPutfield)) {
    return false;
  }
  const Class& holder = *method.holder;
  const void* resolved = holder.resolved[instruction.pool_index()];
  return resolved != nullptr
             ? resolved == &field
             : holder.pool().MemberRefAt(instruction.pool_index()).name ==
                   field.name->view();
}

void ForEachCodeIn(const Class& klass, FunctionRef<void(MethodCode&)> visit) {
  for (const Method& method : klass.methods) {
    if (MethodCode* code = method.code) visit(*code);
  }
  agents::ForEachOldMethod(klass, [&](Method& old) { visit(*old.code); });
}

// For each instruction that may access the field, in code that has run.
void ForEachAccessTo(const Field& field,
                     FunctionRef<void(MethodCode&, uint32_t bci)> visit) {
  std::vector<const Class*> classes;
  ForEachLoadedClass([&](Class* klass) {
    if (Revive(*klass->group)) classes.push_back(klass);
  });
  for (const Class* klass : classes) {
    ForEachCodeIn(*klass, [&](MethodCode& code) {
      for (const Instruction each :
           Instructions(code.method->info->code->bytecode)) {
        if (MayAccess(*code.method, each, field)) visit(code, each.bci());
      }
    });
  }
}

bool IsAnyAt(const Method& method, uint32_t bci) {
  const MutexLock lock(mutex);
  return std::ranges::any_of(breakpoints, [&](const Breakpoint& each) {
    return each.method == &method && each.bci == bci;
  });
}

// The compiler gave up on such code for good.
void LetCompile(MethodCode& code) { compiler::OnMethodPrepared(&code); }

void RemoveIdleTraps(const Class& klass) {
  ForEachCodeIn(klass, [](MethodCode& code) {
    for (const Instruction each :
         Instructions(code.method->info->code->bytecode)) {
      if (watching::HasTrap(code, each.bci()) &&
          !IsAnyAt(*Canonical(code.method), each.bci())) {
        watching::ResetInstruction(code, each.bci());
        LetCompile(code);
      }
    }
  });
}

// Takes the chosen entries out, and calls `mend` for each with the world
// stopped. Returns whether there were any.
template <typename Entry>
bool Remove(Thread& thread, std::vector<Entry>& entries, const auto& is_chosen,
            const auto& mend) {
  if (const MutexLock lock(mutex); std::ranges::none_of(entries, is_chosen)) {
    return false;
  }
  const StoppedWorld stopped(thread, "ChangeBreakpoints");
  std::vector<Entry> removed;
  {
    const MutexLock lock(mutex);
    std::erase_if(entries, [&](const Entry& entry) {
      if (!is_chosen(entry)) return false;
      if (Revive(*HolderOf(entry).group)) removed.push_back(entry);
      return true;
    });
  }
  for (const Entry& entry : removed) mend(entry);
  return true;
}

bool RemoveBreakpoints(Thread& thread,
                       FunctionRef<bool(const Breakpoint&)> is_chosen)
    TENON_NO_LOCK_ANALYSIS {
  return Remove(thread, breakpoints, is_chosen, [](const Breakpoint& gone) {
    RemoveIdleTraps(HolderOf(gone));
  });
}

bool RemoveWatches(Thread& thread, FunctionRef<bool(const Watch&)> is_chosen)
    TENON_NO_LOCK_ANALYSIS {
  return Remove(thread, watches, is_chosen, [](const Watch& gone) {
    ForEachAccessTo(*gone.field, [](MethodCode& code, uint32_t /*bci*/) {
      LetCompile(code);
    });
  });
}

// Returns false if it is there already.
template <typename Entry>
bool Add(std::vector<Entry>& entries, const Entry& entry) {
  const MutexLock lock(mutex);
  if (std::ranges::count(entries, entry) != 0) return false;
  entries.push_back(entry);
  return true;
}

}  // namespace

jvmtiError SetBreakpoint(Thread& thread, const Environment& env, Method& method,
                         jlocation location) {
  const auto bci = static_cast<uint32_t>(location);
  jvmtiError result = JVMTI_ERROR_NONE;
  compiler::ChangeWhatIsInterpreted(thread, [&]() TENON_NO_LOCK_ANALYSIS {
    if (!IsInstruction(method, location) || IsObsolete(method)) {
      result = JVMTI_ERROR_INVALID_LOCATION;
    } else if (!Add(breakpoints, {&env, &method, bci})) {
      result = JVMTI_ERROR_DUPLICATE;
    } else if (method.kind == Method::Kind::kBytecode) {
      ForEachVersionOf(method, [&](Method& version) {
        watching::PlantTrap(*PreparedCodeOf(&version), bci);
      });
    }
  });
  return result;
}

jvmtiError ClearBreakpoint(Thread& thread, const Environment& env,
                           Method& method, jlocation location) {
  if (!IsInstruction(method, location)) return JVMTI_ERROR_INVALID_LOCATION;
  const Breakpoint wanted = {&env, &method, static_cast<uint32_t>(location)};
  return RemoveBreakpoints(
             thread, [&](const Breakpoint& each) { return each == wanted; })
             ? JVMTI_ERROR_NONE
             : JVMTI_ERROR_NOT_FOUND;
}

jvmtiError SetWatch(Thread& thread, const Environment& env, const Field& field,
                    FieldUse use) {
  bool is_new = false;
  compiler::ChangeWhatIsInterpreted(thread, [&]() TENON_NO_LOCK_ANALYSIS {
    has_had_watches = true;
    is_new = Add(watches, {&env, &field, use});
    ForEachAccessTo(field, [](MethodCode& code, uint32_t bci) {
      if (!watching::HasTrap(code, bci)) watching::ResetInstruction(code, bci);
    });
  });
  return is_new ? JVMTI_ERROR_NONE : JVMTI_ERROR_DUPLICATE;
}

jvmtiError ClearWatch(Thread& thread, const Environment& env,
                      const Field& field, FieldUse use) {
  const Watch wanted = {&env, &field, use};
  return RemoveWatches(thread,
                       [&](const Watch& each) { return each == wanted; })
             ? JVMTI_ERROR_NONE
             : JVMTI_ERROR_NOT_FOUND;
}

void ClearAllOf(Thread& thread, const Environment& env) {
  RemoveBreakpoints(thread,
                    [&](const Breakpoint& each) { return each.env == &env; });
  RemoveWatches(thread, [&](const Watch& each) { return each.env == &env; });
}

void ClearBreakpointsIn(Thread& thread, const Class& klass) {
  RemoveBreakpoints(thread, [&](const Breakpoint& each) {
    return &HolderOf(each) == &klass;
  });
}

bool HasBreakpoint(const Environment& env, const Method& method, uint32_t bci) {
  const Breakpoint wanted = {&env, Canonical(&method), bci};
  const MutexLock lock(mutex);
  return std::ranges::count(breakpoints, wanted) != 0;
}

bool HasWatch(const Environment& env, const Field& field, FieldUse use) {
  const MutexLock lock(mutex);
  return std::ranges::count(watches, Watch{&env, &field, use}) != 0;
}

bool IsWatched(const Field& field) {
  if (!has_had_watches) return false;
  const MutexLock lock(mutex);
  return std::ranges::count(watches, &field, &Watch::field) != 0;
}

bool MustBeInterpreted(const Method& method) {
  if (method.kind != Method::Kind::kBytecode) return false;
  const Method* canonical = Canonical(&method);
  const MutexLock lock(mutex);
  if (std::ranges::count(breakpoints, canonical, &Breakpoint::method) != 0) {
    return true;
  }
  for (const Watch& watch : watches) {
    for (const Instruction each : Instructions(method.info->code->bytecode)) {
      if (MayAccess(method, each, *watch.field)) return true;
    }
  }
  return false;
}

void ForgetPointsIn(const Class& klass) {
  const auto is_in_class = [&](const auto& each) {
    return &HolderOf(each) == &klass;
  };
  const MutexLock lock(mutex);
  std::erase_if(breakpoints, is_in_class);
  std::erase_if(watches, is_in_class);
}

}  // namespace tenon::vm::debugging
