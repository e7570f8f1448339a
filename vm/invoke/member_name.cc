#include "vm/invoke/member_name.h"

#include <algorithm>
#include <string>

#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/classes/resolution.h"
#include "vm/core/method_code.h"
#include "vm/core/symbols.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/method_types.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

using classfile::kAccFinal;
using classfile::kAccPrivate;

constexpr char kMemberName[] = "java/lang/invoke/MemberName";
constinit KnownField<Ref> member_class(kMemberName, "clazz");
constinit KnownField<Ref> member_name(kMemberName, "name");
constinit KnownField<Ref> member_type(kMemberName, "type");
constinit KnownField<int32_t> member_bits(kMemberName, "flags");

constexpr char kResolvedName[] = "java/lang/invoke/ResolvedMethodName";
constinit KnownClass resolved_name_class(kResolvedName);
constinit KnownField<Ref> resolved_name_holder(kResolvedName, "vmholder");
// In its word, which is otherwise a Method*.
constexpr uintptr_t kIsMethodCode = 1;

constexpr int32_t KindBits(ReferenceKind kind) {
  return static_cast<int32_t>(kind) << member_flags::kKindShift;
}

// `type` is a Class, a MethodType, or a descriptor already.
std::string DescriptorOf(Ref type) {
  if (known::klass.HasInstance(type)) return ClassOfMirror(type)->Descriptor();
  return IsMethodType(type) ? DescriptorOfMethodType(type) : ToUtf8(type);
}

bool CanBeOverridden(const Method* method) {
  return !method->Is(kAccPrivate | kAccFinal | classfile::kAccStatic) &&
         !method->holder->Is(kAccFinal) && !method->info->IsConstructor();
}

bool CheckStaticness(Thread& thread, ReferenceKind kind, const Method* method) {
  if (method->is_static() == (kind == ReferenceKind::kInvokeStatic)) {
    return true;
  }
  const char* complaint = "Expected instance not static method";
  if (kind == ReferenceKind::kInvokeStatic) {
    complaint = "Expected static method";
  } else if (kind == ReferenceKind::kInvokeVirtual) {
    complaint = "Expecting non-static method";
  }
  return ThrowFormatted(thread, Throwable::kIncompatibleClassChangeError,
                        "%s '%s'", complaint, method->ExternalName().c_str());
}

Method* SelectForSpecial(Thread& thread, Class* caller, Class* named,
                         Method* resolved) {
  if (caller != nullptr && named->is_interface() && named != caller &&
      std::ranges::find(caller->interfaces, named) ==
          caller->interfaces.end()) {
    return ThrowFormatted(
        thread, Throwable::kIncompatibleClassChangeError,
        "Interface method reference: '%s', is in an indirect superinterface "
        "of %s",
        resolved->ExternalName().c_str(), caller->ExternalName().c_str());
  }
  Method* selected =
      caller != nullptr ? SelectSpecial(caller, named, resolved) : resolved;
  if (selected->kind == Method::Kind::kThrowing) {
    return ThrowFormatted(thread, Throwable::kAbstractMethodError, "'%s'",
                          resolved->ExternalName().c_str());
  }
  return selected;
}

Thrown ThrowUnresolvable(Thread& thread, ReferenceKind kind) {
  return IsFieldKind(kind) ? Throw(thread, Throwable::kNoSuchFieldError,
                                   "field resolution failed")
                           : Throw(thread, Throwable::kNoSuchMethodError,
                                   "method resolution failed");
}

// Only invokeBasic and linkTo* are methods. For `invoke` and its kin, Java
// makes invokers.
Method* ResolvePolymorphic(Thread& thread, Class* caller,
                           const MethodReference& reference) {
  Method* stub =
      PolymorphicMethod(reference.name->view(), reference.descriptor->view());
  if (stub == nullptr) return ThrowUnresolvable(thread, reference.kind);
  if (caller != nullptr && !caller->IsInSamePackageAs(stub->holder)) {
    return ThrowFormatted(thread, Throwable::kIllegalAccessError,
                          "class %s tried to access method '%s'",
                          caller->ExternalName().c_str(),
                          stub->ExternalName().c_str());
  }
  return CheckStaticness(thread, reference.kind, stub) ? stub : nullptr;
}

}  // namespace

int32_t MemberFlagsOf(const Method* method) {
  int32_t flags = method->flags;
  flags |= method->info->IsConstructor() ? member_flags::kConstructor
                                         : member_flags::kMethod;
  if (method->Has(VmAnnotation::kCallerSensitive)) {
    flags |= member_flags::kCallerSensitive;
  }
  if (method->IsHidden()) flags |= member_flags::kHidden;
  return flags;
}

Method* ResolveForHandle(Thread& thread, Class* caller,
                         const MethodReference& reference) {
  const auto [kind, named, name, descriptor] = reference;
  if (IsSignaturePolymorphic(named, name->view())) {
    return ResolvePolymorphic(thread, caller, reference);
  }
  const bool as_interface =
      kind == ReferenceKind::kInvokeInterface ||
      (kind != ReferenceKind::kInvokeVirtual && named->is_interface());
  Method* method =
      ResolveMethod(thread, caller, named, name, descriptor, as_interface);
  if (method == nullptr || !CheckStaticness(thread, kind, method)) {
    return nullptr;
  }
  return kind == ReferenceKind::kInvokeSpecial
             ? SelectForSpecial(thread, caller, named, method)
             : method;
}

ReferenceKind MemberName::kind() const {
  return static_cast<ReferenceKind>(member_bits.Get(object_) >>
                                        member_flags::kKindShift &
                                    member_flags::kKindMask);
}

bool MemberName::is_field() const {
  return (member_bits.Get(object_) & member_flags::kField) != 0;
}

void MemberName::SetMethod(Method* method, Class* named, bool dispatch) const {
  Class* holder = method->holder;
  const bool needs_selector = holder->is_interface() && CanBeOverridden(method);
  ReferenceKind kind = ReferenceKind::kInvokeVirtual;
  if (method->is_static()) {
    kind = ReferenceKind::kInvokeStatic;
  } else if (!dispatch || !CanBeOverridden(method)) {
    kind = ReferenceKind::kInvokeSpecial;
  } else if (needs_selector && named->is_interface()) {
    kind = ReferenceKind::kInvokeInterface;
  } else if (needs_selector) {
    holder = named;  // Java expects a virtual call to name a class.
  }
  object_.At<Method*>(pinned::kMemberTarget) = method;
  object_.At<Selector*>(pinned::kMemberSelector) =
      needs_selector ? SelectorFor(holder, method) : nullptr;
  member_class.Set(object_, MirrorOf(holder));
  member_bits.Set(object_, MemberFlagsOf(method) | KindBits(kind));
}

void MemberName::SetField(Field* field, bool is_setter) const {
  using enum ReferenceKind;
  const ReferenceKind getter = field->is_static() ? kGetStatic : kGetField;
  const ReferenceKind setter = field->is_static() ? kPutStatic : kPutField;
  object_.At<Field*>(pinned::kMemberTarget) = field;
  member_class.Set(object_, MirrorOf(field->holder));
  member_bits.Set(
      object_, field->info->access_flags | member_flags::kField |
                   (field->IsTrustedFinal() ? member_flags::kTrustedFinal : 0) |
                   KindBits(is_setter ? setter : getter));
}

bool ResolveMemberName(Thread& thread, Handle member, Class* caller) {
  if (MemberName(*member).method() != nullptr) return true;
  if (!member_class.Get(*member) || !member_name.Get(*member) ||
      !member_type.Get(*member)) {
    return Throw(thread, Throwable::kIllegalArgumentException,
                 "nothing to resolve");
  }
  const ReferenceKind kind = MemberName(*member).kind();
  Class* named = ClassOfMirror(member_class.Get(*member));
  const HeldSymbol name = Hold(ToUtf8(member_name.Get(*member)));
  const HeldSymbol descriptor = Hold(DescriptorOf(member_type.Get(*member)));
  if (named->is_primitive() || name->view() == "<clinit>") {
    return ThrowUnresolvable(thread, kind);
  }
  if (named->is_array()) named = named->super;
  if (!LinkClass(thread, named)) return false;

  if (IsFieldKind(kind)) {
    // Java checks a field's access and staticness itself.
    Field* field = ResolveField(thread, nullptr, named, name, descriptor);
    if (field == nullptr) return false;
    MemberName(*member).SetField(field, kind >= ReferenceKind::kPutField);
    return true;
  }
  Method* method =
      ResolveForHandle(thread, caller, {kind, named, name, descriptor});
  if (method == nullptr) return false;
  MemberName(*member).SetMethod(method, named,
                                kind != ReferenceKind::kInvokeSpecial);
  return true;
}

void ExpandMemberName(Thread& thread, Handle member) {
  const auto expand = [&](const auto* target) {
    if (target == nullptr) {
      Throw(thread, Throwable::kInternalError, "nothing to expand");
      return;
    }
    if (!member_class.Get(*member)) {
      member_class.Set(*member, MirrorOf(target->holder));
    }
    for (const auto& [field, text] :
         {std::pair(&member_name, target->name),
          std::pair(&member_type, target->descriptor)}) {
      if (field->Get(*member)) continue;
      const Ref string = InternString(thread, text->view());
      if (!string) return;
      field->Set(*member, string);
    }
  };
  const MemberName name(*member);
  name.is_field() ? expand(name.field()) : expand(name.method());
}

Ref NewResolvedMethodName(Thread& thread, Method* method) {
  Class* klass = resolved_name_class.Initialize(thread);
  const Ref name = klass != nullptr ? NewInstance(thread, klass) : nullptr;
  if (!name) return nullptr;
  const Address code(method->code.load());
  name.At<uintptr_t>(pinned::kResolvedMethod) =
      code.is_null() ? Address(method).value() : code.value() | kIsMethodCode;
  resolved_name_holder.Set(name, MirrorOf(method->holder));
  return name;
}

Method* MethodOfResolvedName(Ref name) {
  const auto word = name.At<uintptr_t>(pinned::kResolvedMethod);
  return (word & kIsMethodCode) != 0
             ? Address(word - kIsMethodCode).As<MethodCode>()->method
             : Address(word).As<Method>();
}

}  // namespace tenon::vm
