#include "vm/compilation/reuse/quiet_linking.h"

#include <string_view>

#include "classfile/bytecodes.h"
#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/resolution.h"
#include "vm/core/symbols.h"
#include "vm/interpreter/prepare.h"
#include "vm/invoke/constants.h"
#include "vm/invoke/invocations.h"

namespace tenon::vm::compiler {
namespace {

// Resolving any other would reveal it.
bool IsSeen(const Class* klass) {
  return klass != nullptr && klass->visibility == Visibility::kSeen;
}

// Null if its loader would have to be asked. So too if it is not accessible,
// since a failure is for good, and a module may export it before its real use.
Class* ClassIfAtHand(Thread& thread, Class* holder, uint16_t index) {
  if (void* resolved = holder->resolved[index]) {
    auto* klass = static_cast<Class*>(resolved);
    return IsSeen(klass) ? klass : nullptr;
  }
  std::string_view name = holder->pool().ClassNameAt(index);
  if (name.starts_with('[')) {
    name.remove_prefix(name.find_first_not_of('['));
    name = name.size() > 1 ? classfile::ClassNameOf(name) : "";
  }
  if (!name.empty()) {
    Class* named = name == holder->file->name
                       ? holder
                       : FindLoadedClass(holder->loader, name);
    if (!IsSeen(named) || ClassAccessProblem(holder, named)) return nullptr;
  }
  return ResolveClass(thread, holder, index);
}

bool IsNestHostAtHand(Thread& thread, Class* klass) {
  return klass->nest_host != nullptr || klass->file == nullptr ||
         klass->file->nest_host_index == 0 ||
         ClassIfAtHand(thread, klass, klass->file->nest_host_index) != nullptr;
}

// Access to another class's private member asks for the hosts of both nests.
template <typename Member>
bool IsAccessDecidable(Thread& thread, Class* accessor, const Member* member) {
  return member != nullptr &&
         (!member->Is(classfile::kAccPrivate) || member->holder == accessor ||
          (IsNestHostAtHand(thread, accessor) &&
           IsNestHostAtHand(thread, member->holder)));
}

void Link(Thread& thread, Method* method, uint32_t bci) {
  const classfile::Instruction instruction(method->info->code->bytecode, bci);
  if (instruction.opcode() == classfile::Opcode::kInvokedynamic) return;
  Class* holder = method->holder;
  const classfile::MemberRef member =
      holder->pool().MemberRefAt(instruction.pool_index());
  Class* named = ClassIfAtHand(thread, holder, member.class_index);
  if (named == nullptr) return;
  const HeldSymbol name = Hold(member.name);
  const HeldSymbol descriptor = Hold(member.descriptor);
  if (!instruction.IsInvoke()) {
    if (IsAccessDecidable(thread, holder, FindField(named, name, descriptor))) {
      ResolveField(thread, holder, instruction.pool_index());
    }
  } else if (IsSignaturePolymorphic(named, member.name)
                 ? PolymorphicMethod(member.name, member.descriptor) != nullptr
                 : holder->resolved[instruction.pool_index()] != nullptr ||
                       IsAccessDecidable(thread, holder,
                                         FindMethod(named, name, descriptor))) {
    LinkInvocation(thread, PreparedCodeOf(method), bci);
  }
}

}  // namespace

void LinkQuietly(Thread& thread, Method* method, uint32_t bci) {
  Link(thread, method, bci);
  thread.TakeException();
}

void ResolveQuietly(Thread& thread, Class* holder, uint16_t index) {
  const classfile::Tag tag = holder->pool().TagAt(index);
  if (tag == classfile::Tag::kClass) ClassIfAtHand(thread, holder, index);
  if (tag == classfile::Tag::kString) ResolveConstant(thread, holder, index);
  thread.TakeException();
}

void MakeArrayClassQuietly(Thread& thread, Class* component) {
  ArrayClassOf(thread, component);
  thread.TakeException();
}

}  // namespace tenon::vm::compiler
