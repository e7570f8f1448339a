#include "vm/interpreter/linker.h"

#include <atomic>
#include <cstring>
#include <optional>

#include "absl/strings/str_cat.h"
#include "vm/classes/initialization.h"
#include "vm/classes/resolution.h"
#include "vm/classes/unseen_classes.h"
#include "vm/interpreter/watching.h"
#include "vm/invoke/constants.h"
#include "vm/invoke/invocations.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;
using classfile::SlotCount;

constexpr uint16_t kFirstVersionWithStrictFinals = 53;

Quick GetOpcode(const Field& field) {
  switch (field.type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return Quick::kGetByte;
    case BasicType::kChar:
      return Quick::kGetChar;
    case BasicType::kShort:
      return Quick::kGetShort;
    case BasicType::kReference:
      return IsReferent(field) ? Quick::kGetReferent : Quick::kGetReference;
    default:
      return SlotCount(field.type) == 2 ? Quick::kGetLong : Quick::kGetInt;
  }
}

// Nothing for a field narrower than an int.
std::optional<Quick> ByWidth(BasicType type, Quick for_int, Quick for_long,
                             Quick for_reference) {
  if (type == BasicType::kReference) return for_reference;
  if (SizeOf(type) < sizeof(int32_t)) return std::nullopt;
  return SlotCount(type) == 2 ? for_long : for_int;
}

// Accesses that have no opcode of their own are rare, and stay in C++.
std::optional<Quick> FieldOpcode(const Field& field, bool is_put) {
  if (watching::IsWatched(field)) return {};
  const BasicType type = field.type;
  const bool is_volatile = field.Is(classfile::kAccVolatile);
  if (field.is_static()) {
    if (!field.holder->is_initialized() || (is_put && is_volatile)) return {};
    if (is_put) {
      return ByWidth(type, Quick::kPutStaticInt, Quick::kPutStaticLong,
                     Quick::kPutStaticReference);
    }
    if (SizeOf(type) == 1) return Quick::kGetStaticByte;
    return ByWidth(type, Quick::kGetStaticInt, Quick::kGetStaticLong,
                   Quick::kGetStaticReference);
  }
  if (field.offset > UINT16_MAX) return {};
  if (!is_put) return GetOpcode(field);
  if (is_volatile) {
    return ByWidth(type, Quick::kPutVolatileInt, Quick::kPutVolatileLong,
                   Quick::kPutVolatileReference);
  }
  if (type == BasicType::kBoolean) return Quick::kPutBoolean;
  return ByWidth(type, Quick::kPutInt, Quick::kPutLong, Quick::kPutReference)
      .value_or(SizeOf(type) == 1 ? Quick::kPutByte : Quick::kPutShort);
}

Quick InvocationOpcode(Site::Kind kind) {
  switch (kind) {
    case Site::Kind::kStatic:
      return Quick::kInvokeStatic;
    case Site::Kind::kDirect:
      return Quick::kInvokeDirect;
    case Site::Kind::kVirtual:
      return Quick::kInvokeVirtual;
    case Site::Kind::kInterface:
      return Quick::kInvokeInterface;
    case Site::Kind::kDynamic:
      return Quick::kInvokeDynamic;
    default:
      return Quick::kInvokeHandle;
  }
}

}  // namespace

bool IsReferent(const Field& field) {
  return field.holder->shape.kind >= Shape::Kind::kSoftReference &&
         field.offset == pinned::kReferent;
}

void Linker::Become(Quick opcode) const {
  if (watching::HasTrap(*code_, instruction_.bci())) return;
  std::atomic_ref(*bytes()).store(static_cast<uint8_t>(opcode),
                                  std::memory_order_release);
}

bool Linker::Initialize(Class* klass) const {
  return when_ == When::kAhead || InitializeClass(thread_, klass);
}

std::optional<Quick> Linker::LinkInvocation() const {
  if (!RevealClassesOf(thread_, code_->SiteAt(instruction_.bci()))) {
    return std::nullopt;
  }
  const Site* site = vm::LinkInvocation(thread_, code_, instruction_.bci());
  if (site == nullptr) return std::nullopt;
  const Site::Kind kind = site->kind;
  const Method* method =
      kind == Site::Kind::kInterface ? site->selector->method : site->method;
  if (kind == Site::Kind::kStatic && !Initialize(method->holder)) {
    return std::nullopt;
  }
  const Quick opcode =
      method->holder->super == nullptr && method->info->IsConstructor()
          ? Quick::kInitObject
          : WithResultSlots(InvocationOpcode(kind),
                            SlotCount(method->info->result_type));
  if (kind != Site::Kind::kStatic || method->holder->is_initialized()) {
    Become(opcode);
  }
  return opcode;
}

bool Linker::CheckFinalUpdate(const Field& field) const {
  if (field.is_static() && code_->method == field.holder->initializer) {
    return true;
  }
  const char* kind = field.is_static() ? "static" : "non-static";
  const char* initializer = field.is_static() ? "<clinit>" : "<init>";
  const std::string_view method = code_->method->name->view();
  const auto refuse = [&](const auto&... parts) {
    return Throw(
        thread_, Throwable::kIllegalAccessError,
        absl::StrCat("Update to ", kind, " final field ",
                     field.holder->ExternalName(), ".", field.name->view(),
                     " attempted from a different ", parts...));
  };
  if (field.holder != holder_) {
    return refuse("class (", holder_->ExternalName(),
                  ") than the field's declaring class");
  }
  if (holder_->file->major_version >= kFirstVersionWithStrictFinals &&
      method != initializer) {
    return refuse("method (", method, ") than the initializer method ",
                  initializer, " ");
  }
  return true;
}

const Field* Linker::LinkField() const {
  const Opcode opcode = instruction_.opcode();
  const bool is_static = opcode <= Opcode::kPutstatic;
  const bool is_put =
      opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  const Field* field = ResolveField(thread_, holder_, pool_index());
  if (field == nullptr) return nullptr;
  if (field->is_static() != is_static) {
    return Throw(thread_, Throwable::kIncompatibleClassChangeError,
                 absl::StrCat("Expected ", is_static ? "static" : "non-static",
                              " field ", field->holder->ExternalName(), ".",
                              field->name->view()));
  }
  if (is_put && field->Is(classfile::kAccFinal) && !CheckFinalUpdate(*field)) {
    return nullptr;
  }
  if (is_static && !Initialize(field->holder)) return nullptr;
  if (const std::optional<Quick> quick = FieldOpcode(*field, is_put)) {
    const auto offset = static_cast<uint16_t>(field->offset);
    if (!is_static) std::memcpy(bytes() + 1, &offset, sizeof(offset));
    Become(*quick);
  }
  return field;
}

Class* Linker::LinkNew() const {
  Class* klass = ResolveClass(thread_, holder_, pool_index());
  if (klass == nullptr) return nullptr;
  if (klass->Is(classfile::kAccAbstract | classfile::kAccInterface)) {
    return Throw(thread_, Throwable::kInstantiationError,
                 klass->ExternalName());
  }
  if (!Initialize(klass)) return nullptr;
  if (klass->is_initialized()) Become(Quick::kNew);
  return klass;
}

Class* Linker::LinkClassOperand() const {
  Class* klass = ResolveClass(thread_, holder_, pool_index());
  if (klass != nullptr && HasSite(instruction_)) {
    Site& site = code_->SiteAt(instruction_.bci());
    site.klass = klass;
    site.kind.store(Site::Kind::kType, std::memory_order_release);
  }
  return klass;
}

BasicType Linker::ConstantType() const {
  const classfile::ConstantPool& pool = holder_->pool();
  return pool.TagAt(pool_index()) == classfile::Tag::kDynamic
             ? classfile::TypeOf(pool.DynamicAt(pool_index()).descriptor)
             : BasicType::kReference;
}

Ref Linker::LinkConstant() const {
  const Ref value = ResolveConstant(thread_, holder_, pool_index());
  if (thread_.has_exception() || ConstantType() != BasicType::kReference) {
    return value;
  }
  const bool wide = instruction_.opcode() != Opcode::kLdc;
  if (holder_->pool().TagAt(pool_index()) == classfile::Tag::kClass) {
    Become(wide ? Quick::kLoadMirrorWide : Quick::kLoadMirror);
  } else {
    Become(wide ? Quick::kLoadRootWide : Quick::kLoadRoot);
  }
  return value;
}

}  // namespace tenon::vm
