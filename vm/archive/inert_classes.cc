#include "vm/archive/inert_classes.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "classfile/names.h"
#include "vm/archive/process_state.h"
#include "vm/classes/initialization.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/core/thread.h"

namespace tenon::vm::archive {
namespace {

using classfile::InRange;
using classfile::Instruction;
using classfile::Opcode;

// Enough for an initialiser that calls a helper that calls a constructor.
constexpr int kDeepestCall = 4;

bool IsInert(const Class* klass, const Method* method, int depth);

bool IsInertCall(const Class* klass, Instruction instruction, int depth) {
  const classfile::MemberRef callee =
      klass->pool().MemberRefAt(instruction.pool_index());
  const std::string_view holder = klass->pool().ClassNameAt(callee.class_index);
  if (holder == "java/lang/Object" || holder == "java/lang/Enum") {
    return callee.name == "<init>";
  }
  // The options that decide it for the boot loader are a condition.
  if (holder == "java/lang/Class") {
    return callee.name == "desiredAssertionStatus" && klass->loader->is_boot();
  }
  return holder == klass->name->view() &&
         instruction.opcode() != Opcode::kInvokevirtual &&
         IsInert(klass,
                 klass->DeclaredMethod(Intern(callee.name),
                                       Intern(callee.descriptor)),
                 depth + 1);
}

// An object that showed any other class would make that count as loaded from
// the start (hiding.cc), and so keep it from an agent.
bool MayShow(const Class* klass, Instruction instruction) {
  std::string_view name = klass->pool().ClassNameAt(instruction.pool_index());
  if (name.starts_with('[')) {
    name.remove_prefix(name.find_first_not_of('['));
    if (!name.starts_with('L')) return true;
    name = classfile::ClassNameOf(name);
  }
  return name == klass->name->view() || name == "java/lang/Object" ||
         name == "java/lang/String";
}

bool IsInert(const Class* klass, Instruction instruction, int depth) {
  const classfile::ConstantPool& pool = klass->pool();
  const Opcode opcode = instruction.opcode();
  if (InRange(opcode, Opcode::kLdc, Opcode::kLdc2W)) {
    return pool.TagAt(instruction.pool_index()) <= classfile::Tag::kString;
  }
  if (InRange(opcode, Opcode::kGetstatic, Opcode::kPutfield)) {
    const classfile::MemberRef field =
        pool.MemberRefAt(instruction.pool_index());
    return pool.ClassNameAt(field.class_index) == klass->name->view() &&
           klass->file->FindField(field.name, field.descriptor) != nullptr;
  }
  if (InRange(opcode, Opcode::kInvokevirtual, Opcode::kInvokestatic)) {
    return IsInertCall(klass, instruction, depth);
  }
  if (opcode == Opcode::kNew) {
    const std::string_view name = pool.ClassNameAt(instruction.pool_index());
    return name == klass->name->view() || name == "java/lang/Object";
  }
  if (opcode == Opcode::kAnewarray || opcode == Opcode::kMultianewarray) {
    return MayShow(klass, instruction);
  }
  return !instruction.IsInvoke() && opcode != Opcode::kAthrow;
}

bool IsInert(const Class* klass, const Method* method, int depth) {
  if (method == nullptr || method->info->code == nullptr ||
      depth > kDeepestCall) {
    return false;
  }
  // Another class's mirror may only be asked for its assertion status.
  bool has_mirror = false;
  for (const Instruction instruction :
       classfile::Instructions(method->info->code->bytecode)) {
    const Opcode opcode = instruction.opcode();
    if (has_mirror && opcode != Opcode::kInvokevirtual) return false;
    if (!IsInert(klass, instruction, depth)) return false;
    has_mirror = InRange(opcode, Opcode::kLdc, Opcode::kLdc2W) &&
                 klass->pool().TagAt(instruction.pool_index()) ==
                     classfile::Tag::kClass &&
                 !MayShow(klass, instruction);
  }
  return true;
}

bool IsInert(const Class* klass) {
  if (klass == nullptr) return true;
  if (!klass->is_jdk || BelongsToProcess(klass)) return false;
  return klass->is_initialized() ||
         (IsInert(klass->super) &&
          std::ranges::all_of(
              klass->interfaces,
              [](const Class* super) { return IsInert(super); }) &&
          HasInertInitializer(*klass));
}

}  // namespace

bool HasInertInitializer(const Class& klass) {
  return klass.initializer == nullptr || IsInert(&klass, klass.initializer, 0);
}

void InitializeIfInert(Thread& thread, Class* klass) {
  // A failure leaves the class in a state that stops the dump.
  if (IsInert(klass) && !InitializeClass(thread, klass)) thread.TakeException();
  if (klass->is_jdk && !SetConstantValues(thread, klass)) {
    thread.TakeException();
  }
}

}  // namespace tenon::vm::archive
