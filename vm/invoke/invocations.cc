#include "vm/invoke/invocations.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "classfile/bytecodes.h"
#include "vm/classes/access.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/resolution.h"
#include "vm/classes/resolution_failures.h"
#include "vm/core/loader.h"
#include "vm/invoke/linkage.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;

class InvocationLinker {
 public:
  InvocationLinker(Thread& thread, MethodCode* code, uint32_t bci)
      : thread_(thread),
        caller_(code->method->holder),
        site_(code->SiteAt(bci)),
        instruction_(code->method->info->code->bytecode, bci),
        appendix_(thread) {}

  // Only an invokedynamic fails by itself. Any other fails with its constant.
  bool Link() {
    const LinkKey key = KeyOfSite(site_);
    if (RepeatLinkageError(thread_, caller_, key)) return false;
    if (TryToLink()) return !RepeatLinkageError(thread_, caller_, key);
    return instruction_.opcode() == Opcode::kInvokedynamic &&
           SettleFailure(thread_, caller_, key, [this] {
             return site_.kind != Site::Kind::kUnlinked;
           });
  }

 private:
  bool TryToLink() {
    if (instruction_.opcode() == Opcode::kInvokedynamic) return LinkDynamic();
    const classfile::MemberRef member =
        caller_->pool().MemberRefAt(instruction_.pool_index());
    Class* named = ResolveClass(thread_, caller_, member.class_index);
    if (named == nullptr) return false;
    if (IsSignaturePolymorphic(named, member.name)) {
      return LinkPolymorphic(named, member);
    }
    Method* method = ResolveMethod(thread_, caller_, instruction_.pool_index());
    if (method == nullptr || !CheckStaticness(*method)) return false;

    const int slots = method->argument_slots;
    if (method->is_static()) return Publish(Site::Kind::kStatic, method, slots);
    if (instruction_.opcode() == Opcode::kInvokespecial) {
      Method* selected = SelectSpecial(caller_, named, method);
      if (!caller_->is_interface() || method->info->IsConstructor()) {
        return Publish(Site::Kind::kDirect, selected, slots);
      }
      // To the verifier, any object is an instance of any interface.
      return Publish(Site::Kind::kInterface,
                     SelectorFor(caller_, selected, /*is_special=*/true),
                     slots);
    }
    if (named->is_interface() || method->holder->is_interface()) {
      return Publish(Site::Kind::kInterface, SelectorFor(named, method), slots);
    }
    return Publish(method->vtable_index == Method::kNoVtableIndex
                       ? Site::Kind::kDirect
                       : Site::Kind::kVirtual,
                   method, slots);
  }

  bool LinkDynamic() {
    const uint16_t index = instruction_.pool_index();
    Method* method = LinkDynamicCall(thread_, caller_, index, appendix_);
    if (method == nullptr) return false;
    return Publish(Site::Kind::kDynamic, method,
                   classfile::ParameterSlotCount(
                       caller_->pool().DynamicAt(index).descriptor));
  }

  bool LinkPolymorphic(Class* named, const classfile::MemberRef& member) {
    if (Method* method = PolymorphicMethod(member.name, member.descriptor)) {
      if (!caller_->IsInSamePackageAs(named)) {
        return Throw(thread_, Throwable::kIllegalAccessError,
                     absl::StrCat("class ", caller_->ExternalName(),
                                  " tried to access method '",
                                  method->ExternalName(), "'"));
      }
      return CheckStaticness(*method) &&
             Publish(method->is_static() ? Site::Kind::kStatic
                                         : Site::Kind::kDirect,
                     method, method->argument_slots);
    }
    if (instruction_.opcode() != Opcode::kInvokevirtual) {
      return Throw(thread_, Throwable::kIncompatibleClassChangeError,
                   absl::StrCat(named->ExternalName(), ".", member.name,
                                " must be called by invokevirtual"));
    }
    Method* method = LinkHandleCall(thread_, caller_, named, member.name,
                                    member.descriptor, appendix_);
    return method != nullptr &&
           Publish(Site::Kind::kHandle, method,
                   classfile::ParameterSlotCount(member.descriptor) + 1);
  }

  bool CheckStaticness(const Method& method) {
    const bool wants_static = instruction_.opcode() == Opcode::kInvokestatic;
    if (method.is_static() == wants_static) return true;
    const char* expectation = "Expected instance not static";
    if (wants_static) expectation = "Expected static";
    if (instruction_.opcode() == Opcode::kInvokevirtual) {
      expectation = "Expecting non-static";
    }
    return Throw(
        thread_, Throwable::kIncompatibleClassChangeError,
        absl::StrCat(expectation, " method '", method.ExternalName(), "'"));
  }

  // Of racing threads, the first one wins.
  template <typename Target>
  bool Publish(Site::Kind kind, Target* target, int argument_slots) {
    MutexLock lock(caller_->loader->mutex);
    if (site_.kind != Site::Kind::kUnlinked ||
        HasFailed(caller_, KeyOfSite(site_))) {
      return true;
    }
    if constexpr (std::is_same_v<Target, Selector>) {
      site_.selector = target;
    } else {
      site_.method = target;
      if (kind == Site::Kind::kVirtual) {
        site_.vtable_offset =
            sizeof(Class) + target->vtable_index * sizeof(Method*);
      }
    }
    if (kind == Site::Kind::kDynamic || kind == Site::Kind::kHandle) {
      site_.appendix = caller_->group->Keep(*appendix_);
      caller_->group->DependOn(*site_.method->holder->group);
    }
    site_.argument_slots = argument_slots;
    site_.kind.store(kind, std::memory_order_release);
    return true;
  }

  Thread& thread_;
  Class* caller_;
  Site& site_;
  classfile::Instruction instruction_;
  Local appendix_;
};

}  // namespace

Site* LinkInvocation(Thread& thread, MethodCode* code, uint32_t bci) {
  Site& site = code->SiteAt(bci);
  return site.kind.load(std::memory_order_acquire) != Site::Kind::kUnlinked ||
                 InvocationLinker(thread, code, bci).Link()
             ? &site
             : nullptr;
}

}  // namespace tenon::vm
